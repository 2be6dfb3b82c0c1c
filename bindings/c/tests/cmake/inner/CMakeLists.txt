# The inherited entry is the parent's; only the new one is added here.
find_package(kikori REQUIRED)
list(APPEND KIKORI_APPLETS ../${applets}/Tone.hs)
