# find_package(evenarm-engine) gives the target evenarm::engine. The project must enable C.
include(CMakeFindDependencyMacro)
find_dependency(MPI COMPONENTS C)
include(${CMAKE_CURRENT_LIST_DIR}/evenarm-engine-targets.cmake)
