// Package console holds the Console's templates, styles and scripts, which are served as they are.
package console

import "embed"

// Files has the folders templates and static.
//
//go:embed templates static
var Files embed.FS
