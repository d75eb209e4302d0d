package chaos

import (
	"os"
	"path/filepath"
	"time"

	"github.com/stretchr/testify/require"
)

func postgresFaults() []fault {
	return []fault{
		{name: "PostgreSQL crashed", inject: func(w *world) {
			w.servers[postgres].Kill()
			w.startServer(postgres)
			w.DB.Reset()
		}},
		{name: "PostgreSQL cut off during COMMIT", inject: func(w *world) {
			// Waiting for a standby that does not exist holds every COMMIT half way.
			w.exec(`ALTER SYSTEM SET synchronous_standby_names = 'nobody'`, `SELECT pg_reload_conf()`)
			defer w.exec(`ALTER SYSTEM RESET synchronous_standby_names`, `SELECT pg_reload_conf()`)
			w.await("a COMMIT to hang", func() bool {
				return w.exists(`SELECT FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND query ILIKE 'COMMIT'`)
			})
			w.sever(gateway, writer)
		}},
		{name: "PostgreSQL cut off before its reply to COMMIT", inject: func(w *world) {
			w.afterCommit(func() { w.sever(writer) })
		}},
	}
}

func (w *world) exec(statements ...string) {
	for _, sql := range statements {
		_, err := w.DB.Exec(w.t.Context(), sql)
		require.NoError(w.t, err)
	}
}

// sever drops the connections that these roles have to PostgreSQL.
func (w *world) sever(roles ...string) {
	for _, role := range roles {
		for _, n := range w.nodes[role] {
			n.links[postgres].cut()
			n.links[postgres].connect()
		}
	}
}

func redisFaults() []fault {
	return []fault{
		{name: "Redis killed", inject: func(w *world) {
			w.servers[redis].Kill()
			time.Sleep(outage)
			w.startServer(redis)
		}},
		{name: "Redis restarted from an old snapshot", inject: func(w *world) {
			require.NoError(w.t, w.redis.Save(w.t.Context()).Err())
			w.awaitSelling()
			w.servers[redis].Kill()
			w.startServer(redis)
			require.NoError(w.t, os.Remove(filepath.Join(w.dir, redis, "dump.rdb")))
		}},
		// With no connection lost, nothing but the state itself gives this away.
		{name: "Redis rolled back in place", inject: func(w *world) {
			key := w.Stock.Key(w.anyPartition())
			var old string
			w.await("counts in Redis", func() bool {
				old = w.redis.Dump(w.t.Context(), key).Val()
				return old != ""
			})
			time.Sleep(outage)
			require.NoError(w.t, w.redis.RestoreReplace(w.t.Context(), key, 0, old).Err())
		}},
		{name: "Redis flushed", inject: func(w *world) { require.NoError(w.t, w.redis.FlushAll(w.t.Context()).Err()) }},
		{name: "Redis script cache emptied", inject: func(w *world) { require.NoError(w.t, w.redis.ScriptFlush(w.t.Context()).Err()) }},
		{name: "Redis counts edited up", inject: func(w *world) { w.editCounts(+1000) }},
		{name: "Redis counts edited down", inject: func(w *world) { w.editCounts(-1000) }},
	}
}

// editCounts changes every count of a partition, and leaves its stamp alone.
func (w *world) editCounts(by int) {
	const script = `
		local edited = 0
		for _, field in ipairs(redis.call('HKEYS', KEYS[1])) do
			if tonumber(field) then
				redis.call('HINCRBY', KEYS[1], field, ARGV[1])
				edited = edited + 1
			end
		end
		return edited`
	key := w.Stock.Key(w.anyPartition())
	w.await("counts in Redis", func() bool {
		edited, err := w.redis.Eval(w.t.Context(), script, []string{key}, by).Int()
		require.NoError(w.t, err)
		return edited > 0
	})
	time.Sleep(outage) // Time for a wrong count to do its harm.
}
