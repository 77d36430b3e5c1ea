pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET GLOBAL sqlite3>=3.26)

# The migrations are built in as byte arrays, in the order of their numbers.
file(GLOB migrations CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schemas/sql/*.sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${migrations})
list(LENGTH migrations migration_count)
set(migration_arrays "")
foreach(migration ${migrations})
  file(READ ${migration} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND migration_arrays "    (const unsigned char[]){${bytes} 0},\n")
endforeach()
configure_file(store/migrations.c.in migrations.c @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(evenarm-collator STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/migrations.c)
target_link_libraries(evenarm-collator PUBLIC evenarm-formats PkgConfig::SQLITE)
