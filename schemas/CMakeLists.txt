pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson>=2.14)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)

# What libevenarm-engine shares with the rest stands apart, so that it links no YAML parser.
file(GLOB util_sources CONFIGURE_DEPENDS util/*.c)
add_library(evenarm-util STATIC ${util_sources})
target_link_libraries(evenarm-util PUBLIC PkgConfig::JANSSON PkgConfig::UTF8PROC m)
# A conda prefix has GNU libiconv, whose header hides the C library's.
find_library(ICONV_LIBRARY iconv)
target_link_libraries(evenarm-util PUBLIC $<$<BOOL:${ICONV_LIBRARY}>:${ICONV_LIBRARY}>)

if(NOT EVENARM_HARNESS AND NOT EVENARM_ENGINE_PROGRAM)
  return()
endif()

pkg_check_modules(FYAML REQUIRED IMPORTED_TARGET GLOBAL libfyaml)
file(GLOB_RECURSE format_sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM format_sources ${util_sources})
add_library(evenarm-formats STATIC ${format_sources})
target_link_libraries(evenarm-formats PUBLIC evenarm-util PkgConfig::FYAML)

install(DIRECTORY json/ DESTINATION share/evenarm/schemas)
