package chaos

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/test/chaos/audit"
)

func natsFaults() []fault {
	return []fault{
		{name: "NATS killed", inject: func(w *world) {
			w.natsServer.end(syscall.SIGKILL)
			w.restartNATS()
		}},
		{name: "NATS stream deleted", inject: (*world).deleteStream},
		{name: "NATS tail lost", inject: (*world).loseTail},
		{name: "NATS envelopes published twice", inject: func(w *world) {
			partition := w.anyPartition()
			envelopes := w.overhear(partition, 20)
			time.Sleep(outage) // Stock comes back, so a second verdict would differ.
			for _, envelope := range envelopes {
				require.NoError(w.t, w.publish(partition, envelope))
			}
		}},
		{name: "NATS garbage messages", inject: func(w *world) {
			partition := w.anyPartition()
			envelope := w.overhear(partition, 1)[0]
			const hugeArray = "\xdd\xff\xff\xff\xff"
			for _, garbage := range [][]byte{nil, []byte("hello"), []byte(hugeArray), envelope[:len(envelope)/2], append(envelope, 0)} {
				require.NoError(w.t, w.publish(partition, garbage))
			}
		}},
		{name: "NATS stream full", inject: (*world).fillStream},
	}
}

func (w *world) restartNATS() {
	w.natsServer.start()
	w.await("NATS to take connections", func() bool { return w.js.Conn().FlushTimeout(time.Second) == nil })
}

func (w *world) publish(partition int, data []byte) error {
	_, err := w.js.Publish(w.t.Context(), w.Queue.StreamSubject(partition), data)
	return err
}

// overhear returns envelopes that gateways have had stored.
func (w *world) overhear(partition, n int) (envelopes [][]byte) {
	sub, err := w.js.Conn().SubscribeSync(w.Queue.StreamSubject(partition))
	require.NoError(w.t, err)
	for range n {
		msg, err := sub.NextMsg(patience)
		require.NoError(w.t, err)
		envelopes = append(envelopes, msg.Data)
	}
	require.NoError(w.t, sub.Unsubscribe())
	return envelopes
}

// lose tells the auditor that from now until done, attempt_lost is no lie.
func (w *world) lose() (done func()) {
	from := time.Now()
	return func() { w.losses = append(w.losses, audit.Span{From: from, To: time.Now()}) }
}

// deleteStream lets a backlog build up first, so that there is something to lose.
func (w *world) deleteStream() {
	partition := w.anyPartition()
	defer w.lock(partition)()
	w.overhear(partition, 10)
	defer w.lose()()
	require.NoError(w.t, w.js.DeleteStream(w.t.Context(), w.Queue.StreamName(partition)))
	time.Sleep(outage) // Look-ups now race the reserver, which has some of them in memory.
}

// loseTail takes NATS's files back to an earlier moment, as a power failure does
// to writes that were not synced. Some of what is lost has been decided, some not.
func (w *world) loseTail() {
	defer w.lose()()
	files, old := filepath.Join(w.dir, nats), filepath.Join(w.dir, "old")
	w.natsServer.end(syscall.SIGKILL)
	output, err := exec.Command("cp", "-Rp", files, old).CombinedOutput()
	require.NoError(w.t, err, "%s", output)
	w.restartNATS()
	w.awaitSelling()

	partition := w.anyPartition()
	defer w.lock(partition)()
	w.overhear(partition, 10)
	w.natsServer.end(syscall.SIGKILL)
	require.NoError(w.t, errors.Join(os.RemoveAll(files), os.Rename(old, files)))
	w.restartNATS()
}

// fillStream stops a partition and pads its stream until buyers are turned away.
func (w *world) fillStream() {
	const streamFull = 10077
	partition := w.anyPartition()
	defer w.lock(partition)()
	shed := w.crowd.shed[partition].Load()
	w.await("a 503 from the full stream", func() bool {
		// The owner may still trim what it had committed, so this is topped up.
		for size := 512 << 10; size > 0; {
			if err := w.publish(partition, make([]byte, size)); err != nil {
				refusal, ok := errors.AsType[*jetstream.APIError](err)
				require.True(w.t, ok && refusal.ErrorCode == streamFull, "%v", err)
				size /= 8
			}
		}
		return w.crowd.shed[partition].Load() > shed+3
	})
}
