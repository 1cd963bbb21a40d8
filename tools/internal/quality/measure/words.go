package measure

import (
	"context"
	"slices"
	"strings"

	"nightshift/tools/internal/quality"
	"nightshift/tools/internal/wer"
	"nightshift/tools/internal/wer/transcript"
)

// words gives each speaker's word error rate.
func (m *measurement) words(ctx context.Context) error {
	// The scratch folder is still empty, so this lists the references.
	references, err := transcript.Pairs(transcript.Source{Path: m.folder.Dir}, transcript.Source{Path: m.scratch})
	if err != nil {
		return err
	}
	ids := make([]string, len(references))
	for i, pair := range references {
		ids[i] = pair.Ref.ID
	}
	audio, err := m.folder.Match(ids)
	if err != nil {
		return err
	}
	err = m.each(ctx, len(ids), func(i int) error {
		silent := !slices.ContainsFunc(references[i].Ref.Turns, func(t transcript.Turn) bool { return strings.TrimSpace(t.Text) != "" })
		text, err := m.output(ctx, audio[i], silent)
		if err != nil {
			return err
		}
		return m.write(ids[i]+".hyp.txt", text)
	})
	if err != nil {
		return err
	}
	report, err := wer.Score(m.folder.Dir, m.scratch, wer.Options{HypFormat: transcript.Text})
	if err != nil {
		return err
	}
	for _, row := range report.Speakers {
		m.rate(row.Speaker, row.WER)
	}
	m.result.Rows[quality.Total] = hundredths(report.Total.WER)
	return nil
}
