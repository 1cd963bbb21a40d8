package footprint

import (
	"os"
	"syscall"

	"github.com/ebitengine/purego"
)

// usageV4 is struct rusage_info_v4 of <sys/resource.h>.
type usageV4 struct {
	_            [16]byte
	_            [7]uint64
	footprint    uint64 // ri_phys_footprint
	started      uint64 // ri_proc_start_abstime
	_            [19]uint64
	maxFootprint uint64 // ri_lifetime_max_phys_footprint
	_            [6]uint64
}

const flavourV4 = 4

// tree reads the descendants of this process through libproc.
type tree struct {
	started      map[int]uint64 // launchd adopts orphans, so members are remembered
	children     [4096]int32
	pidUsage     func(pid, flavour int32, usage *usageV4) int32
	listChildren func(pid int32, children *int32, bytes int32) int32
}

func newTree() (*tree, error) {
	system, err := purego.Dlopen("/usr/lib/libSystem.B.dylib", purego.RTLD_LAZY)
	if err != nil {
		return nil, err
	}
	t := &tree{}
	purego.RegisterLibFunc(&t.pidUsage, system, "proc_pid_rusage")
	purego.RegisterLibFunc(&t.listChildren, system, "proc_listchildpids")
	return t, nil
}

func (t *tree) sample() sample {
	now, started := sample{}, map[int]uint64{}
	var visit func(pid int, since uint64)
	visit = func(pid int, since uint64) {
		var usage usageV4
		if _, seen := now[pid]; seen || t.pidUsage(int32(pid), flavourV4, &usage) != 0 {
			return
		}
		if since != 0 && since != usage.started {
			return // the id has gone to a stranger
		}
		held := int64(usage.footprint)
		now[pid] = process{own: held, resident: held, mark: max(held, int64(usage.maxFootprint))}
		started[pid] = usage.started
		for _, child := range t.childrenOf(pid) {
			visit(child, 0)
		}
	}
	for _, child := range t.childrenOf(os.Getpid()) {
		visit(child, 0)
	}
	for pid, since := range t.started {
		visit(pid, since)
	}
	t.started = started
	return now
}

func (t *tree) childrenOf(pid int) (children []int) {
	count := t.listChildren(int32(pid), &t.children[0], int32(4*len(t.children)))
	for _, child := range t.children[:max(count, 0)] {
		children = append(children, int(child))
	}
	return children
}

// scan has nothing to add to the kernel's own ledger.
func (*tree) scan(sample) int64 { return 0 }

// markAtExit is unused here: ru_maxrss is the resident size, which is not the footprint.
func markAtExit(*syscall.Rusage) int64 { return 0 }
