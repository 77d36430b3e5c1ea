set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_compile_definitions(TEST_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                        TEST_BINARY_DIR="${PROJECT_BINARY_DIR}")

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test-support STATIC ${support_sources})
target_link_libraries(test-support PUBLIC evenarm-formats PkgConfig::CRITERION)

set(engine $<TARGET_NAME_IF_EXISTS:evenarm-engine-core>)

# Simulations and tests of many launches repeat the same code for minutes under the sanitizers, so
# they run in the plain build only. .ci/allowed-skips lists them too.
if(EVENARM_SANITIZE)
  set(repetitive simulation/* gate_simulation/* turn_check/*_bias_* damage/a_failing_run_*
      gate/passes_on_sparse_* heap_engine/* scale/*planted* */a_hundred_kills_* agreement/two_ranks
      plan_refit/planted_* plan_series/pilots_use_* plan/fitted_terms_*
      agreement/stored_values_on_one_rank)
  list(JOIN repetitive "|" repetitive)
  set(filter "--filter=!(${repetitive})")
endif()

# One Criterion program for each folder. A file in its programs/ is a program that its tests run.
# Its oracle/ is linked as an optimised library. .ci/skips reads the TAP file.
function(add_suite folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  file(GLOB programs CONFIGURE_DEPENDS ${folder}/programs/*.c)
  list(FILTER sources EXCLUDE REGEX "/(programs|oracle)/[^/]*$")
  if(NOT sources)
    return()
  endif()
  add_executable(test-${folder} ${sources})
  # Criterion's macros are slow to optimise, and the work is done in the libraries.
  target_compile_options(test-${folder} PRIVATE -O0)
  set(libraries $<TARGET_NAME_IF_EXISTS:${folder}-oracle> ${ARGN})
  target_link_libraries(test-${folder} PRIVATE test-support ${libraries})
  add_test(NAME ${folder} COMMAND test-${folder} --output=tap:${folder}.tap ${filter})
  foreach(source ${programs})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${libraries})
    add_dependencies(test-${folder} ${name})
  endforeach()
endfunction()

add_suite(schemas evenarm-formats)
add_suite(collator evenarm-collator)
add_suite(harness evenarm-harness)
add_suite(e2e evenarm-harness)
add_suite(slurm evenarm-harness)
if(TARGET evenarm-engine AND MPI_C_FOUND)
  file(GLOB oracle_sources CONFIGURE_DEPENDS engine/oracle/*.c)
  if(oracle_sources)
    add_library(engine-oracle STATIC ${oracle_sources})
    target_link_libraries(engine-oracle PUBLIC evenarm-engine-core)
  endif()
  add_suite(engine evenarm-engine-core evenarm::engine)
  add_dependencies(test-engine evenarm-engine minimise)
  # --wrap reaches only what is linked statically, so this program has its own copy of the library.
  target_sources(library-allocations PRIVATE ${PROJECT_SOURCE_DIR}/engine/api/engine.c
                                             ${PROJECT_SOURCE_DIR}/engine/api/problem.c)
  foreach(name malloc calloc realloc reallocarray strdup strndup free mmap mremap munmap)
    target_link_options(library-allocations PRIVATE LINKER:--wrap=${name})
  endforeach()
  add_suite(release evenarm::engine m)
  add_dependencies(test-release evenarm evenarm-engine)
endif()

# Without libFuzzer, each fuzz target runs once over the inputs kept in fuzz/corpus/NAME.
add_library(replay-corpus OBJECT fuzz/replay/main.c)
target_link_libraries(replay-corpus PRIVATE evenarm-harness)
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
foreach(source ${fuzz_sources})
  get_filename_component(name ${source} NAME_WE)
  file(STRINGS ${source} uses_engine REGEX "#include \"engine/")
  if(uses_engine AND NOT TARGET evenarm-engine-core)
    continue()
  endif()
  add_executable(fuzz-${name} ${source})
  target_link_libraries(fuzz-${name} PRIVATE evenarm-harness $<$<BOOL:${uses_engine}>:${engine}>)
  if(EVENARM_FUZZ)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(fuzz-${name} PRIVATE replay-corpus)
    add_test(NAME fuzz-${name} COMMAND fuzz-${name} ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/corpus/${name})
  endif()
endforeach()

# `evenarm doctor --site` compiles this on a cluster. Here it meets the warnings and the lint.
if(MPI_C_FOUND)
  add_library(one-world OBJECT ${PROJECT_SOURCE_DIR}/campaigns/sites/one-world.c)
  target_link_libraries(one-world PRIVATE MPI::MPI_C)
endif()
