import { type Actor, actorOf, type RunEvent } from '../model/run/events';
import type { Clock } from '../system/clock';
import type { Database } from '../system/sqlite';

export interface StoredEvent {
  id: number;
  run: string;
  at: number;
  event: RunEvent;
}

type Row = Omit<StoredEvent, 'event'> & { actor: Actor; text: string; data: string | null };

/** The events of all runs. */
export class EventStore {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  add(run: string, event: RunEvent): StoredEvent {
    const at = event.at ?? this.clock.now();
    const sql = `insert into events values (?, ?, ?, '', ?)`;
    const { lastInsertRowid } = this.database.run(sql, run, at, actorOf(event), JSON.stringify(event));
    return { id: Number(lastInsertRowid), run, at, event };
  }

  /** Newest first. */
  ofRun(run: string, limit: number): StoredEvent[] {
    return this.select('run = ? order by rowid desc limit ?', run, limit);
  }

  /** What all of a run's corrections have changed, a line each. */
  changesOf(run: string): string[] {
    return this.select(`run = ? and json_extract(data, '$.type') = 'corrected'`, run).flatMap(({ event }) =>
      event.type === 'corrected' ? event.changes : [],
    );
  }

  /** Oldest first. */
  ofLast(ms: number): StoredEvent[] {
    return this.select('at >= ? order by rowid', this.clock.now() - ms);
  }

  /** Oldest first. Ids tell of what was stored late, and times of what got the id of a removed run's event. */
  since(id: number, at: number): StoredEvent[] {
    return this.select('rowid > ? or at > ? order by rowid', id, at);
  }

  lastId(): number {
    return this.database.all<{ id: number | null }>('select max(rowid) as id from events')[0]?.id ?? 0;
  }

  private select(condition: string, ...values: (string | number)[]): StoredEvent[] {
    return this.database
      .all<Row>(`select rowid as id, * from events where ${condition}`, ...values)
      .map(({ actor, text, data, ...row }) => ({
        ...row,
        event: data === null ? { type: 'text', actor, text } : (JSON.parse(data) as RunEvent),
      }));
  }
}
