// Package consoletest starts the Console and a headless Chromium, for tests and the benchmark.
package consoletest

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// Console is a running `nightshift console`.
type Console struct {
	*exec.Cmd
	Link, Origin, Key string
}

// Start runs a command that serves the Console, and reads its link.
func Start(cmd *exec.Cmd) (*Console, error) {
	var said strings.Builder
	cmd.Stderr = &said
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	link, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("the Console printed no link: %w\n%s", cmd.Wait(), &said)
	}
	c := &Console{Cmd: cmd, Link: strings.TrimSpace(link)}
	c.Origin, c.Key, _ = strings.Cut(c.Link, "/?key=")
	return c, nil
}

// Stop ends it as a service manager would.
func (c *Console) Stop() error {
	_ = c.Process.Signal(syscall.SIGTERM) // it may have ended
	return c.Wait()
}

// Reply is what a request got.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Ask makes a signed-in request. headers are names and values in turn, and may replace the key.
func (c *Console) Ask(method, path string, headers ...string) (Reply, error) {
	request, err := http.NewRequest(method, c.Origin+path, nil)
	if err != nil {
		return Reply{}, err
	}
	request.Header.Set("Authorization", "Bearer "+c.Key)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	return Reply{reply.StatusCode, reply.Header, string(body)}, err
}

// Browser starts Chromium, which can resolve no name and so reaches only loopback addresses.
func Browser(path string) (context.Context, func(), error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.StartTimeout(2*time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, free := chromedp.NewExecAllocator(context.Background(), options...)
	browser, quit := chromedp.NewContext(allocator)
	return browser, func() { quit(); free() }, chromedp.Do(browser)
}

// Tab opens a tab of a desktop's size, which counts as visible whatever other tabs there are.
func Tab(browser context.Context) (context.Context, func(), error) {
	tab, closeTab := chromedp.NewContext(browser, chromedp.WithNewWindow(true))
	err := chromedp.Do(tab, chromedp.EmulateViewport(1440, 900))
	if err == nil {
		_, err = chromedp.Call(tab, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	}
	return tab, closeTab, err
}
