# libevenarm-engine exports the functions of evenarm-engine.h, and nothing else.
add_library(evenarm-engine-library SHARED engine.c problem.c)
add_library(evenarm::engine ALIAS evenarm-engine-library)
set_target_properties(evenarm-engine-library PROPERTIES
                      OUTPUT_NAME evenarm-engine EXPORT_NAME engine
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      PUBLIC_HEADER evenarm-engine.h)
target_include_directories(evenarm-engine-library INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(evenarm-engine-library PRIVATE evenarm-engine-core PUBLIC ${mpi})
target_compile_definitions(evenarm-engine-library INTERFACE ${no_mpi})
target_link_options(evenarm-engine-library PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS evenarm-engine-library EXPORT evenarm)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/evenarm-engine)
write_basic_package_version_file(evenarm-engine-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT evenarm NAMESPACE evenarm:: FILE evenarm-engine-targets.cmake
        DESTINATION ${package_folder})
configure_file(evenarm-engine-config.cmake.in evenarm-engine-config.cmake @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/evenarm-engine-config.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/evenarm-engine-config-version.cmake
        DESTINATION ${package_folder})

# The pkg-config file finds the prefix from its own place, so any --prefix works and can be moved.
# MPIs name their own pkg-config files differently, so it holds the flags of the one we built with.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_cflags)
if(no_mpi)
  set(mpi_cflags -D${no_mpi})
endif()
list(JOIN mpi_cflags " " mpi_cflags)
list(JOIN MPI_C_LIBRARIES " " mpi_libs)
configure_file(evenarm-engine.pc.in evenarm-engine.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/evenarm-engine.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
