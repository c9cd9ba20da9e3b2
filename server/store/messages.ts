import type { Delivery, Endings } from '../model/notify/delivery';
import type { Database, Value } from '../system/sqlite';

const keptDeliveries = 200;

/** The outbox, and what decides whether something is news. */
export class MessageStore {
  constructor(private readonly database: Database) {}

  add(delivery: Omit<Delivery, 'id'>): Delivery {
    const sql = 'insert into messages (state, data) values (?, ?)';
    const id = Number(this.database.run(sql, delivery.state, JSON.stringify(delivery)).lastInsertRowid);
    this.database.run(`delete from messages where state != 'pending' and id <= ?`, id - keptDeliveries);
    return { ...delivery, id };
  }

  save({ id, ...delivery }: Delivery): void {
    const data = JSON.stringify(delivery.state === 'pending' ? delivery : { ...delivery, own: {} });
    this.database.run('update messages set state = ?, data = ? where id = ?', delivery.state, data, id);
  }

  /** Oldest first. */
  pending(): Delivery[] {
    return this.select(`where state = 'pending' order by id`);
  }

  /** Newest first. */
  recent(limit: number): Delivery[] {
    return this.select('order by id desc limit ?', limit);
  }

  endingsOf(whole: string): Endings | undefined {
    const [row] = this.database.all<{ data: string }>('select data from endings where whole = ?', whole);
    return row && (JSON.parse(row.data) as Endings);
  }

  saveEndings(whole: string, endings: Endings): void {
    this.database.run('insert or replace into endings values (?, ?)', whole, JSON.stringify(endings));
  }

  forgetEndings(whole: string): void {
    this.database.run('delete from endings where whole = ?', whole);
  }

  /** The clusters that have needed a login since they were last connected. */
  outages(): string[] {
    return this.database.all<{ cluster: string }>('select cluster from outages').map(({ cluster }) => cluster);
  }

  noteOutage(cluster: string, isOut: boolean): void {
    this.database.run(isOut ? 'insert into outages values (?)' : 'delete from outages where cluster = ?', cluster);
  }

  private select(rest: string, ...values: Value[]): Delivery[] {
    return this.database
      .all<{ id: number; data: string }>(`select id, data from messages ${rest}`, ...values)
      .map(({ id, data }) => ({ ...(JSON.parse(data) as Delivery), id }));
  }
}
