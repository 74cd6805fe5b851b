# Completion of trace for fish.
function __trace_complete
	set -l current (commandline -ct)
	set -l lines (trace completion --candidates -- (commandline -opc)[2..] "$current" 2>/dev/null)
	string join -- \n $lines[2..]
	if test "$lines[1]" = files
		__fish_complete_path "$current"
	end
end
complete -c trace -f -a '(__trace_complete)'
