pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(FYAML REQUIRED IMPORTED_TARGET GLOBAL libfyaml)

# What libevenarm-engine shares with the rest stands apart, so that it links no YAML parser.
file(GLOB base_sources CONFIGURE_DEPENDS base/*.c)
add_library(evenarm-base STATIC ${base_sources})
target_link_libraries(evenarm-base PUBLIC PkgConfig::JANSSON m)

file(GLOB_RECURSE format_sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM format_sources ${base_sources})
add_library(evenarm-formats STATIC ${format_sources})
target_link_libraries(evenarm-formats PUBLIC evenarm-base PkgConfig::FYAML)

install(DIRECTORY json/ DESTINATION share/evenarm/schemas)
