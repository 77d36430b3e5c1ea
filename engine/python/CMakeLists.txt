# The libraries in the Python package. pip runs this file; evenarm's own build does not.
#
# A library without MPI serves every engine in one process, so the package works wherever MPI is
# missing. If MPI is found, a second library serves the engines that are given a communicator.
cmake_minimum_required(VERSION 3.20)
project(evenarm-python LANGUAGES C)

option(EVENARM_MPI "Also build a library for mpi4py's communicators, if MPI is installed" ON)

include(ExternalProject)

function(add_engine_library name with_mpi)
  set(arguments -DEVENARM_MPI:BOOL=${with_mpi})
  foreach(part HARNESS ENGINE_PROGRAM PAPI TESTS)
    list(APPEND arguments -DEVENARM_${part}:BOOL=OFF)
  endforeach()
  foreach(variable CMAKE_BUILD_TYPE CMAKE_C_COMPILER CMAKE_C_COMPILER_LAUNCHER CMAKE_C_FLAGS
                   CMAKE_MAKE_PROGRAM CMAKE_PREFIX_PATH MPI_C_COMPILER)
    if(${variable})
      list(APPEND arguments "-D${variable}:STRING=${${variable}}")
    endif()
  endforeach()
  set(file ${PROJECT_BINARY_DIR}/libevenarm-engine-${name}.so)
  ExternalProject_Add(${name} SOURCE_DIR ${PROJECT_SOURCE_DIR}/../.. CMAKE_CACHE_ARGS ${arguments}
                      BUILD_COMMAND ${CMAKE_COMMAND} --build . --target evenarm-engine-library
                      BUILD_ALWAYS ON
                      INSTALL_COMMAND ${CMAKE_COMMAND} -E copy lib/libevenarm-engine.so ${file})
  install(PROGRAMS ${file} DESTINATION evenarm_engine)
endfunction()

if(EVENARM_MPI)
  find_package(MPI COMPONENTS C)
endif()
add_engine_library(single OFF)
if(MPI_C_FOUND)
  add_engine_library(mpi ON)
endif()
