cmake_minimum_required(VERSION 3.20)
project(evenarm VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Paired, pinned A/B measurement for MPI programs")

option(EVENARM_WERROR "Treat warnings as errors" OFF)
option(EVENARM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(EVENARM_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
option(EVENARM_TESTS "Build the tests, if Criterion is installed" ON)
option(EVENARM_HARNESS "Build evenarm: the harness and the collator" ON)
option(EVENARM_ENGINE "Build the engine, if OpenMP is installed" ON)
option(EVENARM_ENGINE_PROGRAM "Build evenarm-engine as well as the engine's library" ON)
option(EVENARM_MPI "Let the engine run on several ranks, if MPI is installed" ON)
option(EVENARM_PAPI "Read hardware counters, if PAPI is installed" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
# CMake 3.20, which Rocky 8 has, does not know C17 as a CMAKE_C_STANDARD.
add_compile_options($<$<COMPILE_LANGUAGE:C>:-std=c17>)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Libraries that came from a module or a home folder are found again once installed.
option(CMAKE_INSTALL_RPATH_USE_LINK_PATH "Remember libraries outside the system's folders" ON)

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
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 12)
  # These warn wrongly when a designated initializer holds a compound literal.
  add_compile_options(-Wno-missing-field-initializers)
endif()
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
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/schemas/json ${PROJECT_BINARY_DIR}/share/evenarm/schemas
     SYMBOLIC)
install(DIRECTORY campaigns DESTINATION share/evenarm USE_SOURCE_PERMISSIONS
        PATTERN ".*" EXCLUDE PATTERN __pycache__ EXCLUDE PATTERN results EXCLUDE)

add_subdirectory(schemas)
if(EVENARM_HARNESS)
  add_subdirectory(collator)
  add_subdirectory(harness)
endif()

if(EVENARM_ENGINE)
  find_package(OpenMP COMPONENTS C)
endif()
if(EVENARM_ENGINE AND EVENARM_MPI)
  find_package(MPI COMPONENTS C)
  if(NOT MPI_C_FOUND)
    message(WARNING "MPI was not found, so the engine will run in one process only")
  endif()
endif()
if(EVENARM_ENGINE AND OpenMP_C_FOUND)
  # Debian's MPI folder only links to libraries in the system's folder, so it needs no run path.
  foreach(library ${MPI_C_LIBRARIES})
    get_filename_component(real_library ${library} REALPATH)
    get_filename_component(real_folder ${real_library} DIRECTORY)
    if(real_folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
      get_filename_component(link_folder ${library} DIRECTORY)
      list(APPEND CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES ${link_folder})
    endif()
  endforeach()
  add_subdirectory(engine)
elseif(EVENARM_HARNESS)
  message(STATUS "The engine is left out: it needs EVENARM_ENGINE and OpenMP")
else()
  message(FATAL_ERROR "Nothing to build: EVENARM_HARNESS is off, and the engine needs OpenMP")
endif()

add_subdirectory(docs)

if(EVENARM_TESTS)
  pkg_check_modules(CRITERION IMPORTED_TARGET criterion)
endif()
if(EVENARM_TESTS AND CRITERION_FOUND AND EVENARM_HARNESS)
  enable_testing()
  add_subdirectory(tests)
endif()

# The Debian package. Its maintainer is whoever makes it, or else the author of the last commit.
execute_process(COMMAND git -c user.useConfigOnly=true var GIT_AUTHOR_IDENT
                COMMAND sed "s/>.*/>/" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                OUTPUT_VARIABLE maintainer OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT maintainer)
  execute_process(COMMAND git log -1 "--format=%an <%ae>" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  OUTPUT_VARIABLE maintainer OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT maintainer)
  set(maintainer "The evenarm authors")
endif()
set(CPACK_PACKAGE_CONTACT "${maintainer}" CACHE STRING "The package's maintainer")
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_VENDOR "The evenarm authors")
set(CPACK_PACKAGE_DESCRIPTION
    "evenarm tells whether a change is really faster or smaller, from paired and
pinned reps on one machine or on a Slurm cluster.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
    GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/debian.cmake)
set(CPACK_LIBRARY_ARCHITECTURE ${CMAKE_LIBRARY_ARCHITECTURE})
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS git)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, linux-perf, slurm-client")
if(TARGET evenarm-engine)
  # dpkg runs ldconfig for the engine's library.
  file(WRITE ${PROJECT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  # No library brings mpirun, which the shipped campaigns need.
  if(MPI_C_LIBRARIES MATCHES "mpich")
    set(CPACK_DEBIAN_PACKAGE_DEPENDS mpich)
  elseif(MPI_C_FOUND)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
  endif()
endif()
include(CPack)
