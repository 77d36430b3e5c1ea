# Part of evenarm's build, and once installed a project of its own.
cmake_minimum_required(VERSION 3.20)
project(evenarm-examples LANGUAGES C)

if(TARGET evenarm::engine)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/examples)
  install(FILES CMakeLists.txt minimise.c DESTINATION share/evenarm/examples)
else()
  find_package(evenarm-engine REQUIRED)
endif()

add_executable(minimise minimise.c)
target_link_libraries(minimise PRIVATE evenarm::engine)
