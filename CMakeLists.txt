cmake_minimum_required(VERSION 3.20)
project(evenarm VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Paired, pinned A/B measurement for MPI programs")

option(EVENARM_WERROR "Treat warnings as errors" OFF)
option(EVENARM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(EVENARM_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
option(EVENARM_TESTS "Build the tests, if Criterion is installed" ON)
option(EVENARM_ENGINE "Build the engine, if MPI is installed" ON)
option(EVENARM_PAPI "Read hardware counters, if PAPI is installed" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
if(EVENARM_PAPI)
  pkg_check_modules(PAPI IMPORTED_TARGET papi)
endif()

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE EVENARM_VERSION="${PROJECT_VERSION}"
                        $<$<BOOL:${PAPI_FOUND}>:EVENARM_HAVE_PAPI>)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla
                    -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings
                    $<$<BOOL:${EVENARM_WERROR}>:-Werror>)
add_link_options(LINKER:--as-needed)
if(EVENARM_SANITIZE OR EVENARM_FUZZ)
  set(CMAKE_C_FLAGS_RELEASE "-O1 -g1")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer $<$<BOOL:${EVENARM_FUZZ}>:-fsanitize=fuzzer-no-link>)
  add_link_options(-fsanitize=address,undefined)
endif()

# The programs look for shipped files in ../share/evenarm, in the build tree as when installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/evenarm)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/campaigns ${PROJECT_BINARY_DIR}/share/evenarm/campaigns
     SYMBOLIC)
install(DIRECTORY campaigns DESTINATION share/evenarm USE_SOURCE_PERMISSIONS)

add_subdirectory(schemas)
add_subdirectory(collator)
add_subdirectory(harness)

if(EVENARM_ENGINE)
  find_package(MPI COMPONENTS C)
  find_package(OpenMP COMPONENTS C)
endif()
if(EVENARM_ENGINE AND MPI_C_FOUND AND OpenMP_C_FOUND)
  add_subdirectory(engine)
else()
  message(STATUS "evenarm-engine is left out: it needs EVENARM_ENGINE, MPI and OpenMP")
endif()

if(EVENARM_TESTS)
  pkg_check_modules(CRITERION IMPORTED_TARGET criterion)
endif()
if(EVENARM_TESTS AND CRITERION_FOUND)
  enable_testing()
  add_subdirectory(tests)
endif()
