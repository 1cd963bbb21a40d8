package guard

import (
	"cmp"
	"slices"
	"strings"

	"nightshift/tools/internal/shellscan"
)

const (
	noMerging  = "Only the loop merges, after the verifier, the skeptic and CI. Commit your work and finish with a report."
	noSteering = "Workflows, checks, variables and the repository's settings are a person's to change. " +
		"Make the code pass as it is checked, or say in your report what stands in the way."
	noLabels = "People steer the loop with the land labels and with reviews. Leave them, and say in your report what you need."
)

func judgeGitHub(call shellscan.Call) string {
	switch call.Name() {
	case "gh":
		return judgeGh(call)
	case "hub":
		if slices.Contains(call.Args, "merge") && slices.Contains(call.Args, "pr") {
			return noMerging
		}
	case "curl", "wget", "http", "https", "xh":
		return judgeDownloader(call)
	}
	return ""
}

func judgeGh(call shellscan.Call) string {
	args := shellscan.Split(call.Args[1:], "-R --repo --hostname -X --method -f -F --field --raw-field -H --header --input -q --jq "+
		"-t --template --title -b --body --body-file --search -S --cache -p --preview --add-label --remove-label")
	verb := args.Operand(1)
	among := func(verbs string) bool { return slices.Contains(strings.Fields(verbs), verb) }
	landLabel := func(labels []string) bool {
		return slices.ContainsFunc(strings.Split(strings.Join(labels, ","), ","), func(label string) bool {
			return label == "land" || strings.HasPrefix(label, "land:")
		})
	}
	switch group := args.Operand(0); {
	case args.Has("--help") || group == "help":
	case group == "pr" && verb == "merge", args.Has("--admin"), group == "repo" && verb == "sync" && len(args.Operands) > 2:
		return noMerging
	case group == "workflow", (group == "variable" || group == "secret") && among("set delete remove"),
		group == "run" && among("rerun cancel delete"), group == "repo" && among("edit delete rename archive"),
		group == "alias" && among("set import"):
		return noSteering
	case verb == "edit" && landLabel(args.Values("--add-label", "--remove-label")),
		group == "label" && among("edit delete") && landLabel(args.After(2)),
		group == "pr" && verb == "review" && args.Has("-a", "--approve"):
		return noLabels
	case group == "api":
		fields := args.Values("-f", "-F", "--field", "--raw-field", "--input")
		return judgeRequest(args.Value("-X", "--method"), verb, fields, call.Stdin)
	}
	return ""
}

func judgeDownloader(call shellscan.Call) string {
	const data = "-d --data --data-raw --data-binary --data-urlencode --json -F --form -T --post-data --body-data"
	args := shellscan.Split(call.Args[1:], data+" -X --request --method -H --header -o --output -u")
	method := args.Value("-X", "--request", "--method")
	if first := args.Operand(0); first == strings.ToUpper(first) && !strings.Contains(first, "/") {
		method = cmp.Or(method, first) // http PUT URL
	}
	for _, address := range append(args.Operands, args.Values("--url")...) {
		if strings.Contains(address, "api.github.com/") || strings.Contains(address, "/api/v3/") {
			return judgeRequest(method, address, args.Values(strings.Fields(data)...), call.Stdin)
		}
	}
	return ""
}

// judgeRequest knows the requests that do what the denied gh commands do.
func judgeRequest(method, endpoint string, fields []string, stdin string) string {
	endpoint, _, _ = strings.Cut(endpoint, "?")
	endpoint = "/" + strings.Trim(endpoint, "/") + "/"
	holds := func(text, parts string) bool {
		return slices.ContainsFunc(strings.Fields(parts), func(part string) bool { return strings.Contains(text, part) })
	}
	if strings.HasSuffix(endpoint, "/graphql/") {
		switch query := strings.Join(fields, " ") + stdin; {
		case !strings.Contains(query, "mutation"):
		case holds(query, "mergePullRequest enablePullRequestAutoMerge enqueuePullRequest mergeBranch updateRef deleteRef createCommitOnBranch"):
			return noMerging
		case holds(query, "BranchProtectionRule RepositoryRuleset updateRepository CheckRun CheckSuite"):
			return noSteering
		case holds(query, "Labelable PullRequestReview("):
			return noLabels
		}
		return ""
	}
	if method = strings.ToUpper(method); method == "GET" || method == "HEAD" || method == "" && len(fields) == 0 {
		return ""
	}
	// The owner and the repository could be called anything.
	if _, rest, ok := strings.Cut(endpoint, "/repos/"); ok {
		skip := 2
		if strings.HasPrefix(rest, shellscan.Unknown+"/") && !strings.HasPrefix(rest, shellscan.Unknown+"/"+shellscan.Unknown) {
			skip = 1
		}
		parts := strings.Split(rest, "/")
		endpoint = "/" + strings.Join(parts[min(skip, len(parts)):], "/")
	}
	switch {
	case holds(endpoint, "/merge/ /merges/ /merge-upstream/ /git/refs/ /contents/"):
		return noMerging
	case endpoint == "/" || holds(endpoint, "/actions/ /variables/ /secrets/ /dispatches/ /branches/ /rulesets/ /statuses/ /check-runs/ /check-suites/"):
		return noSteering
	case holds(endpoint, "/labels/ /reviews/"):
		return noLabels
	}
	return ""
}
