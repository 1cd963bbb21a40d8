package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"nightshift/tools/internal/github"
)

func fileIssue(ctx context.Context, client *github.Client, args []string) error {
	title, err1 := os.ReadFile(args[0])
	body, err2 := os.ReadFile(args[1])
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	issue, err := client.CreateIssue(ctx, strings.TrimSpace(string(title)), string(body), args[2:]...)
	if err == nil {
		fmt.Println(issue.Number, issue.URL)
	}
	return err
}

func openIssue(ctx context.Context, client *github.Client, args []string) error {
	open, err := client.IssuesLabelled(ctx, []string{"OPEN"}, args[0])
	if len(open) > 0 {
		fmt.Println(open[0].Number)
	}
	return err
}

func comment(ctx context.Context, client *github.Client, args []string) error {
	number, err1 := numbered(args[0])
	body, err2 := os.ReadFile(args[1])
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	return client.Comment(ctx, number, string(body))
}

func closeIssue(ctx context.Context, client *github.Client, args []string) error {
	number, err := numbered(args[0])
	if err != nil {
		return err
	}
	return client.CloseIssue(ctx, number)
}
