# Which GPUs a build is for, unless the builder says. The arguments are the toolkit's own list, as
# `nvcc --list-gpu-code` prints it.
#
# A card runs the machine code of its family's first member, so each family gets that. PTX serves
# the embedded chips that run no sibling's code, and the cards that come later.
function(choose_cuda_architectures result)
  set(oldest 60)
  set(families "")
  set(chosen "")
  list(TRANSFORM ARGN REPLACE "^sm_([0-9]+).*" "\\1" OUTPUT_VARIABLE numbers)
  list(SORT numbers COMPARE NATURAL)
  foreach(number IN LISTS numbers)
    math(EXPR family "${number} / 10")
    if(number GREATER_EQUAL oldest AND NOT family IN_LIST families)
      list(APPEND families ${family})
      list(APPEND chosen ${number}-real)
    endif()
  endforeach()
  list(TRANSFORM chosen REPLACE "^80-real$" 80)
  set(${result} "${chosen}" PARENT_SCOPE)
endfunction()
