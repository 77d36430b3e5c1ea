pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET GLOBAL hwloc)
pkg_check_modules(CRYPTO REQUIRED IMPORTED_TARGET GLOBAL libcrypto)
pkg_check_modules(DW REQUIRED IMPORTED_TARGET GLOBAL libdw libelf)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.c)
file(GLOB meter_sources CONFIGURE_DEPENDS meter/program/*.c)
file(GLOB heap_sources CONFIGURE_DEPENDS heap/library/*.c)
file(GLOB reporter_sources CONFIGURE_DEPENDS measure/preload/*.c)
file(GLOB clock_sources CONFIGURE_DEPENDS profile/library/*.c)
list(REMOVE_ITEM sources ${reporter_sources} ${clock_sources})
list(REMOVE_ITEM sources ${cli_sources} ${meter_sources} ${heap_sources})
add_library(evenarm-harness STATIC ${sources})
# The C++ runtime demangles names. Only its versioned file is there without a C++ compiler.
target_link_libraries(evenarm-harness PUBLIC evenarm-collator PkgConfig::HWLOC PkgConfig::CRYPTO
                      $<TARGET_NAME_IF_EXISTS:PkgConfig::PAPI> PkgConfig::DW -l:libstdc++.so.6)

add_executable(evenarm ${cli_sources})
target_link_libraries(evenarm PRIVATE evenarm-harness)

# The meter's own memory is the least peak that a launch can show. So it is linked statically where
# the C library allows, and never carries a sanitizer's runtime.
set(util ${PROJECT_SOURCE_DIR}/schemas/util)
add_executable(evenarm-meter ${meter_sources} meter/cpus.c meter/protocol.c process/tree.c
               ${util}/alloc.c ${util}/array.c ${util}/buffer.c ${util}/error.c ${util}/file.c)
target_compile_options(evenarm-meter PRIVATE -fno-sanitize=all -ffunction-sections)
target_link_options(evenarm-meter PRIVATE -fno-sanitize=all LINKER:--gc-sections)
find_package(Threads REQUIRED)
target_link_libraries(evenarm-meter PRIVATE Threads::Threads)
# A static PIE with a run path links but crashes, and conda's and Spack's compilers add one.
if(NOT CMAKE_CROSSCOMPILING)
  include(CheckSourceRuns)
  set(CMAKE_REQUIRED_LINK_OPTIONS -static-pie)
  check_source_runs(C "int main(void) { return 0; }" EVENARM_STATIC_PIE_RUNS)
endif()
if(EVENARM_STATIC_PIE_RUNS)
  set_target_properties(evenarm-meter PROPERTIES SKIP_BUILD_RPATH ON INSTALL_RPATH "")
  target_link_options(evenarm-meter PRIVATE -static-pie)
endif()
add_dependencies(evenarm evenarm-meter)

# The heap ledger's library is preloaded into users' programs, so it brings no other library with it:
# no sanitizer's runtime, and a private copy of the compiler's unwinder.
add_library(evenarm-heap MODULE ${heap_sources})
set_target_properties(evenarm-heap PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/evenarm)
target_compile_options(evenarm-heap PRIVATE -fno-sanitize=all -fno-plt)
target_link_options(evenarm-heap PRIVATE -fno-sanitize=all -static-libgcc LINKER:-z,now)
target_link_libraries(evenarm-heap PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(evenarm evenarm-heap)

add_library(evenarm-mpi-clock MODULE ${clock_sources})
set_target_properties(evenarm-mpi-clock PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/evenarm)
target_compile_options(evenarm-mpi-clock PRIVATE -fno-sanitize=all)
target_link_options(evenarm-mpi-clock PRIVATE -fno-sanitize=all)
add_dependencies(evenarm evenarm-mpi-clock)

# The world reporter is preloaded into ranks, also in container images, so it links no library. It
# is not installed: measure/world.c holds its bytes.
add_library(evenarm-world MODULE ${reporter_sources})
target_compile_options(evenarm-world PRIVATE -fno-sanitize=all)
target_link_options(evenarm-world PRIVATE -fno-sanitize=all -nostdlib -s)
set(reporter ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libevenarm-world.so)
set_source_files_properties(measure/world.c PROPERTIES OBJECT_DEPENDS ${reporter}
                            COMPILE_DEFINITIONS WORLD_REPORTER_FILE="${reporter}")
add_dependencies(evenarm-harness evenarm-world)

install(TARGETS evenarm evenarm-meter)
install(TARGETS evenarm-heap evenarm-mpi-clock LIBRARY DESTINATION lib/evenarm)
