// Command der-score gives the diarization error rate of RTTM files.
package main

import (
	"os"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/corpus"
	"nightshift/tools/internal/der"
)

const usage = `der-score [OPTION...] REF HYP

Give the diarization error rate of HYP against REF, for each recording and in total,
as NIST's md-eval counts it. Each is an RTTM file or a folder of them.
By default there is no collar, overlap is scored, and a recording is scored from the
reference's first start to its last end.`

func main() { cli.Main(run) }

func run(args []string) error {
	corpus.CollectRarely()
	var options der.Options
	flags := cli.NewFlags(usage)
	flags.StringVar(&options.UEM, "uem", "", "score the regions in this `FILE` or folder")
	flags.Float64Var(&options.Collar, "collar", 0, "leave out `S` seconds on each side of a reference turn's start and end")
	flags.BoolVar(&options.SkipOverlap, "skip-overlap", false, "leave out the time in which reference turns overlap")
	asJSON := flags.Bool("json", false, "print JSON")
	paths, err := flags.Parse(args, 2, 2)
	if err != nil {
		return err
	}
	report, err := der.Score(paths[0], paths[1], options)
	if err != nil {
		return err
	}
	corpus.Warn("missing from the hypothesis, so counted as missed speech", report.Missing)
	corpus.Warn("not in the reference, so not scored", report.Extra)
	corpus.Warn("not in the UEM, so scored from the reference's first start to its last end", report.WithoutUEM)
	if *asJSON {
		return cli.PrintJSON(report)
	}
	return report.Print(os.Stdout)
}
