set(EVENARM_DEFAULT_LAYOUT sparse CACHE STRING "The graph layout used when none is asked for")
set(layouts retained dense sparse)
set_property(CACHE EVENARM_DEFAULT_LAYOUT PROPERTY STRINGS ${layouts})
if(NOT EVENARM_DEFAULT_LAYOUT IN_LIST layouts)
  message(FATAL_ERROR "EVENARM_DEFAULT_LAYOUT must be one of: ${layouts}")
endif()

# What a user of evenarm-engine.h needs for its communicators.
if(MPI_C_FOUND)
  set(mpi MPI::MPI_C)
else()
  set(no_mpi EVENARM_NO_MPI)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/engine/(cli|api|examples)/[^/]*$")
add_library(evenarm-engine-core STATIC ${sources})
target_compile_definitions(evenarm-engine-core
                           PRIVATE EVENARM_DEFAULT_LAYOUT="${EVENARM_DEFAULT_LAYOUT}")
# A fused multiply-add on one machine and not on another could move a term across min_coeff.
target_compile_options(evenarm-engine-core PRIVATE -ffp-contract=off)
# Lets a prefetch for writing take the line from another core. Processors without it ignore it.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(evenarm-engine-core PRIVATE -mprfchw)
endif()
# With line tables and no tail calls, the heap ledger can name each of the graph's arrays.
set_source_files_properties(graph/graph.c
                            PROPERTIES COMPILE_OPTIONS "-g1;-fno-optimize-sibling-calls")
# Packing the bucket kernel's pairs of words into vectors costs more than it saves.
set_source_files_properties(blocks/portable.c blocks/avx2.c blocks/avx512.c
                            PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
target_link_libraries(evenarm-engine-core PUBLIC evenarm-util ${mpi} OpenMP::OpenMP_C
                      $<TARGET_NAME_IF_EXISTS:PkgConfig::PAPI>)
if(no_mpi)
  target_compile_definitions(evenarm-engine-core PUBLIC ${no_mpi})
  target_include_directories(evenarm-engine-core PUBLIC runtime/no_mpi)
endif()

if(EVENARM_ENGINE_PROGRAM)
  file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
  add_executable(evenarm-engine ${cli_sources})
  target_link_libraries(evenarm-engine PRIVATE evenarm-engine-core evenarm-formats)
  install(TARGETS evenarm-engine)
endif()

add_subdirectory(api)
if(MPI_C_FOUND)
  add_subdirectory(examples)
endif()
