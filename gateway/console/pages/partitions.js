import { get } from "../lib/api.js";
import { count, duration } from "../lib/format.js";
import { live } from "../lib/live.js";
import { badge, card, heading, note, table } from "../lib/ui.js";

/** @import {Partition} from "../lib/types.js" */

/** Past this, buyers who wait the default time get a 202 and not their answer. */
const behindSeconds = 5;

/** Lists the partitions, by number. @param {AbortSignal} signal */
export async function getPartitions(signal) {
  /** @type {{partitions: Partition[]}} */
  const { partitions } = await get("/v1/status", {}, signal);
  return partitions;
}

/** @param {Partition} partition */
export function health(partition) {
  if (!partition.owner) return badge("no_owner");
  if (partition.error) return badge("unreachable");
  if (partition.rewound) return badge("rewound");
  return badge(partition.backlog_age_seconds > behindSeconds ? "behind" : "healthy");
}

/** @param {Partition[]} partitions */
const partitionTable = (partitions) => table(partitions, [
  { label: "Name", cell: (p) => `Partition ${p.id}` },
  { label: "Health", cell: (p) => [health(p), note(p.error)] },
  { label: "Owner", cell: (p) => p.owner },
  { label: "Epoch", cell: (p) => count(p.epoch), look: "number" },
  { label: "Cursor", cell: (p) => count(p.cursor), look: "number" },
  { label: "Backlog", cell: (p) => !p.error && count(p.backlog), look: "number" },
  { label: "Oldest", cell: (p) => !p.error && duration(p.backlog_age_seconds), look: "number" },
]);

/** @type {import("../main.js").Page} */
export const partitionsPage = ({ signal }) => [
  heading("Partitions"),
  note("One reserver owns each partition. The backlog counts undecided envelopes, each of up to a few hundred attempts."),
  card(live(signal, 2000, async (signal) => partitionTable(await getPartitions(signal))).element),
];
