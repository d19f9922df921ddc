# shellcheck shell=bash
# Bash completion for sdfbake. The options come from --help, so they are never out of date.
_sdfbake() {
  local program=${1/#\~/$HOME} word=$2 previous=$3 subcommand=bake choices="" typed
  local subcommands="bake verify remesh query sample diff info preview devices"
  for typed in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ " $subcommands " == *" $typed "* ]] && subcommand=$typed && break
  done
  # Bash cuts --format=nv into three words.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}

  case $previous in
    --format)
      choices="vdb raw nvdb npy nrrd sdf ktx2 dds exr vf"
      [[ $subcommand != remesh ]] || choices="ply obj stl glb"
      [[ $subcommand != query ]] || choices="npz csv"
      [[ $subcommand != sample ]] || choices="npz"
      ;;
    --quantize) choices="8 16" ;;
    --up) choices="y z" ;;
    --normalize) choices="box sphere grid" ;;
    --backend) choices="auto cuda cpu reference" ;;
    --compression) choices="blosc zip none" ;;
    --inside-band | --outside-band) choices="full" ;;
    --shard-by) choices="order name" ;;
    --band-units) choices="voxels world" ;;
    *)
      if [[ $word == -* ]]; then
        choices=$("${program//\\/}" "$subcommand" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*' | sort -u)
        # These are refused without --solid, which only remesh implies.
        if [[ $subcommand != remesh && " ${COMP_WORDS[*]} " != *" --solid "* ]]; then
          choices=$(grep -vE -- '--fill-cavities|--thickness' <<<"$choices")
        fi
      elif ((COMP_CWORD == 1)); then
        choices=$subcommands
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
  # bake is the default, so a mesh may stand where a subcommand does.
  if ((COMP_CWORD == 1 && ${#COMPREPLY[@]} > 0)); then
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
  fi
}
complete -o default -o filenames -F _sdfbake sdfbake
