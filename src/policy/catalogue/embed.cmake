# cmake -DFOLDER=... -DOUTPUT=... -P embed.cmake writes FOLDER's YAML files as C++ string literals.

file(GLOB files "${FOLDER}/*.yaml")
file(WRITE "${OUTPUT}" "")
foreach(file IN LISTS files)
  file(READ "${file}" text)
  file(APPEND "${OUTPUT}" "R\"yaml(${text}\n)yaml\"\n")
endforeach()
