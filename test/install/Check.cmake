# Installs the build, and builds and runs the tutorial against it from outside the checkout, with no nvcc.
# Takes BUILD, SOURCE and PREFIXES.
function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${folder} COMMAND_ERROR_IS_FATAL ANY OUTPUT_VARIABLE output)
  set(output "${output}" PARENT_SCOPE)
endfunction()

execute_process(COMMAND mktemp -d OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE)
file(COPY ${SOURCE}/examples/tutorial DESTINATION ${folder})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${folder}/prefix)
run(${CMAKE_COMMAND} -S tutorial -B build "-DCMAKE_PREFIX_PATH=${folder}/prefix\;${PREFIXES}"
    -DCMAKE_CUDA_COMPILER=/nonexistent)
run(${CMAKE_COMMAND} --build build)
run(build/Existing)
run(prefix/bin/itk-cuda demo phantom.mha --size 40)
run(build/Otsu phantom.mha mask.mha)
if(NOT output MATCHES "^threshold [1-9]" OR NOT EXISTS ${folder}/mask.mha)
  message(FATAL_ERROR "The tutorial printed: ${output}")
endif()
file(REMOVE_RECURSE ${folder})
