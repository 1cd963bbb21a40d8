package sandbox

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"nightshift/tools/internal/cli"
)

// Inside opens the sandbox's end of the relay, and runs the command.
func Inside(args []string) error {
	flags := cli.NewFlags("sandbox inside [--proxy] [--port HOST:PORT]... -- COMMAND [ARGUMENT...]")
	proxy := flags.Bool("proxy", false, "offer the relay as an HTTP proxy")
	ports := flags.StringArray("port", nil, "a provider on the host's loopback, to offer at the same address")
	argv, err := flags.Parse(args, 1, -1)
	if err != nil {
		return err
	}
	syscall.CloseOnExec(3)
	syscall.CloseOnExec(4)
	interrupts, started := os.NewFile(3, "interrupts"), os.NewFile(4, "started")
	for _, address := range *ports {
		if _, err := offer(address, func(relay net.Conn) (io.ReadWriteCloser, error) { return connect(relay, address, nil) }); err != nil {
			return err
		}
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Environ(), os.Stdin, os.Stdout, os.Stderr
	if *proxy {
		address, err := offer("127.0.0.1:0", func(relay net.Conn) (io.ReadWriteCloser, error) { return relay, nil })
		if err != nil {
			return err
		}
		for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
			cmd.Env = append(cmd.Env, name+"=http://"+address)
		}
		cmd.Env = append(cmd.Env, "NO_PROXY=localhost,127.0.0.1,::1", "no_proxy=localhost,127.0.0.1,::1")
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// With a handler here, the command does not inherit an ignored SIGINT.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGTERM)
	if err := cmd.Start(); err != nil {
		return err
	}
	fmt.Fprint(started, "started")
	started.Close()
	go func() {
		for sig := []byte{0}; ; {
			if _, err := interrupts.Read(sig); err != nil {
				os.Exit(128 + int(syscall.SIGKILL)) // and the namespace ends with us
			}
			_ = syscall.Kill(-cmd.Process.Pid, syscall.Signal(sig[0]))
		}
	}()
	_ = cmd.Wait() // the status says it all
	return cli.Quietly(cli.Status(statusOf(cmd.ProcessState)))
}

// offer listens on the sandbox's own loopback, and joins each connection to the relay.
func offer(address string, open func(relay net.Conn) (io.ReadWriteCloser, error)) (string, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", err
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer client.Close()
				relay, err := net.Dial("unix", ownDir+"/"+relaySocket)
				if err != nil {
					return
				}
				defer relay.Close()
				if server, err := open(relay); err == nil {
					join(client, server)
				}
			}()
		}
	}()
	return listener.Addr().String(), nil
}
