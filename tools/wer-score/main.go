// Command wer-score gives the word error rate of transcripts.
package main

import (
	"os"

	"nightshift/tools/internal/cli"
	"nightshift/tools/internal/corpus"
	"nightshift/tools/internal/wer"
)

const usage = `wer-score [OPTION...] REF HYP

Give the word error rate of HYP against REF, for each speaker and in total.
Each is a file or a folder of trn, Kaldi or LibriSpeech text, nlp, CTM or plain text.
By default case, punctuation and tags such as <unk> or [noise] are ignored.`

func main() { cli.Main(run) }

func run(args []string) error {
	corpus.CollectRarely()
	var options wer.Options
	flags := cli.NewFlags(usage)
	flags.BoolVar(&options.Align, "align", false, "show the errors, word by word")
	flags.BoolVar(&options.Raw, "raw", false, "do not normalise: compare words as they are written")
	flags.StringVar((*string)(&options.RefFormat), "ref-format", "", "read REF as this `FORMAT`: trn, kaldi, nlp, ctm or text")
	flags.StringVar((*string)(&options.HypFormat), "hyp-format", "", "read HYP as this `FORMAT`")
	asJSON := flags.Bool("json", false, "print JSON")
	paths, err := flags.Parse(args, 2, 2)
	if err != nil {
		return err
	}
	report, err := wer.Score(paths[0], paths[1], options)
	if err != nil {
		return err
	}
	corpus.Warn("missing from the hypothesis, so counted as deletions", report.Missing)
	if *asJSON {
		return cli.PrintJSON(report)
	}
	return report.Print(os.Stdout)
}
