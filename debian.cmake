# CPack runs this on the installed files before it packs them. It makes the changes that Debian's
# policy asks of a package and that an ordinary install does not need.
set(usr ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})

set(changelog ${usr}/share/doc/evenarm/changelog)
string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${changelog} "evenarm (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * Package version ${CPACK_PACKAGE_VERSION}. The git log lists its changes.

 -- ${CPACK_PACKAGE_CONTACT}  ${now}
")
file(GLOB pages ${usr}/share/man/man1/*.1)
execute_process(COMMAND gzip -9 --no-name ${changelog} ${pages} COMMAND_ERROR_IS_FATAL ANY)
file(CHMOD ${changelog}.gz PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)

# The pkg-config file names the MPI of one architecture, so it goes in that architecture's folder.
set(pc ${usr}/lib/pkgconfig/evenarm-engine.pc)
if(EXISTS ${pc} AND CPACK_LIBRARY_ARCHITECTURE)
  file(READ ${pc} text)
  string(REPLACE "\${pcfiledir}" "\${pcfiledir}/.." text "${text}")
  file(WRITE ${pc} "${text}")
  file(COPY ${pc} DESTINATION ${usr}/lib/${CPACK_LIBRARY_ARCHITECTURE}/pkgconfig)
  file(REMOVE_RECURSE ${usr}/lib/pkgconfig)
endif()
