# Fills the manual page's template with each subcommand's --help, so that the two cannot disagree.
set(SUBCOMMANDS "")
foreach(name IN ITEMS bake remesh query sample diff info preview devices)
  execute_process(COMMAND "${PROGRAM}" ${name} --help OUTPUT_VARIABLE help
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "\n+Subcommands \\(.*" "" help "${help}")
  string(REPLACE "\\" "\\e" help "${help}")
  string(REPLACE "-" "\\-" help "${help}")
  # "  --name VALUE    text" becomes a tagged paragraph; a long name has its text on the next line.
  string(REGEX REPLACE "\n {20,}" "  " help "${help}")
  string(REGEX REPLACE "\n +([^ \n]+( [^ \n]+)*)  +" "\n.TP\n\\\\fB\\1\\\\fR\n\\\\&" help "${help}")
  string(REGEX REPLACE "\n+([A-Za-z]+:)" "\n.PP\n\\1" help "${help}")
  string(APPEND SUBCOMMANDS ".SS ${name}\n${help}\n")
endforeach()
string(STRIP "${SUBCOMMANDS}" SUBCOMMANDS)
configure_file("${TEMPLATE}" "${OUTPUT}" @ONLY)
file(TOUCH "${OUTPUT}")
