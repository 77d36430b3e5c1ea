install(DIRECTORY ./ DESTINATION ${CMAKE_INSTALL_DOCDIR}
        PATTERN shell EXCLUDE PATTERN CMakeLists.txt EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

foreach(program evenarm evenarm-engine)
  if(NOT TARGET ${program})
    continue()
  endif()
  install(FILES shell/completion.bash RENAME ${program}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

  # A man page is made by running its program.
  if(CMAKE_CROSSCOMPILING OR EVENARM_SANITIZE OR EVENARM_FUZZ)
    continue()
  endif()
  set(page ${PROJECT_BINARY_DIR}/share/man/man1/${program}.1)
  set(shell ${CMAKE_CURRENT_SOURCE_DIR}/shell)
  add_custom_command(OUTPUT ${page} COMMAND sh ${shell}/man-page $<TARGET_FILE:${program}> ${page}
                     DEPENDS ${program} ${shell}/man-page ${shell}/${program}.roff VERBATIM)
  add_custom_target(man-${program} ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 OPTIONAL)
endforeach()
