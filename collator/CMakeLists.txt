pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET GLOBAL sqlite3)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(evenarm-collator STATIC ${sources} ${CMAKE_BINARY_DIR}/empty.c)
target_link_libraries(evenarm-collator PUBLIC evenarm-formats PkgConfig::SQLITE)
