pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET GLOBAL hwloc)
pkg_check_modules(CRYPTO REQUIRED IMPORTED_TARGET GLOBAL libcrypto)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB command_sources CONFIGURE_DEPENDS commands/*.c)
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
list(REMOVE_ITEM sources ${command_sources} ${cli_sources})
add_library(evenarm-harness STATIC ${sources} ${CMAKE_BINARY_DIR}/empty.c)
target_link_libraries(evenarm-harness PUBLIC evenarm-collator PkgConfig::HWLOC PkgConfig::CRYPTO
                      $<TARGET_NAME_IF_EXISTS:PkgConfig::PAPI>)

# Each file in commands/ is one command.
set(commands "")
foreach(source ${command_sources})
  get_filename_component(name ${source} NAME_WE)
  string(APPEND commands "COMMAND(${name})\n")
endforeach()
file(CONFIGURE OUTPUT generated/commands.inc CONTENT "${commands}")

add_executable(evenarm ${cli_sources} ${command_sources})
target_include_directories(evenarm PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(evenarm PRIVATE evenarm-harness)
install(TARGETS evenarm)
