/** A released step is never edited: users' databases have already run it. */
export const migrations: readonly string[] = [
  `create table settings (key text primary key, value text not null);

   create table runs (
     id text primary key,
     source text not null,
     cluster text not null,
     createdAt integer not null,
     folder text not null,
     spec text not null,
     origin text not null,
     progress text not null
   );

   -- A byte per chunk, in pages. A page that is absent is all waiting.
   create table cells (
     run text not null references runs on delete cascade,
     page integer not null,
     bytes blob not null,
     primary key (run, page)
   );

   create table arrays (
     run text not null references runs on delete cascade,
     number integer not null,
     data text not null,
     primary key (run, number)
   ) without rowid;

   -- Where a chunk asks for something other than its run does.
   create table requests (
     run text not null references runs on delete cascade,
     chunk integer not null,
     memoryBytes integer,
     timeSeconds real,
     primary key (run, chunk)
   ) without rowid;

   -- A plain job has the task -1. The name is in the key because schedulers reuse ids.
   create table jobs (
     cluster text not null,
     id text not null,
     name text not null,
     task integer not null,
     state text not null,
     settled integer not null,
     at integer not null,
     data text not null,
     primary key (cluster, id, name, task)
   ) without rowid;
   create index unsettled_jobs on jobs (cluster) where settled = 0;

   create table job_logs (
     cluster text not null,
     id text not null,
     name text not null,
     paths text not null,
     primary key (cluster, id, name)
   ) without rowid;

   create table attempts (
     run text not null references runs on delete cascade,
     chunk integer not null,
     number integer not null,
     array integer not null,
     task integer not null,
     state text not null,
     cause text,
     evidence text,
     errorLine text,
     node text,
     submittedAt integer,
     startedAt integer,
     endedAt integer,
     exitCode integer,
     peakBytes integer,
     phases text not null,
     metrics text not null,
     outputs text not null,
     fetched integer not null,
     redone integer not null,
     watch text,
     found text,
     primary key (run, chunk, number)
   ) without rowid;
   create index live_attempts on attempts (run, chunk) where watch is not null;
   create index unfetched_attempts on attempts (run, chunk)
     where state = 'done' and fetched = 0 and watch is null and outputs != '[]' and redone = 0;

   create table events (
     run text not null references runs on delete cascade,
     at integer not null,
     actor text not null,
     text text not null
   );
   create index events_by_run on events (run);

   create table adopted (cluster text not null, folder text not null, primary key (cluster, folder)) without rowid;`,

  `create index begun_attempts on attempts (run, state, endedAt) where startedAt is not null;
   create index failed_attempts on attempts (run, chunk) where state = 'failed';`,

  `-- An event as JSON. Those from before have only their actor and text.
   alter table events add column data text;

   -- An adopted chunk's success that a later try has replaced is not to be fetched.
   update attempts as a set redone = 1
     where found is not null and state = 'done' and fetched = 0
       and exists (select 1 from attempts b where (b.run, b.chunk) = (a.run, a.chunk) and b.number > a.number);
   update runs set progress = json_set(progress, '$.tally.unfetched', (
     select count(*) from attempts
       where run = runs.id and state = 'done' and fetched = 0 and watch is null and outputs != '[]' and redone = 0));`,

  `-- The files that runs wrote as results. The engine adds those of earlier versions, whose paths it must look up.
   create table written (
     path text not null,
     run text not null,
     result text not null,
     place text not null,
     bytes integer not null,
     checksum integer,
     changedAt real,
     chunks text not null,
     primary key (path, run)
   ) without rowid;
   create index written_by_result on written (run, place);`,

  `-- How each job or array was submitted, as JSON. Jobs with the same script share it.
   create table scripts (hash text primary key, text text not null);
   create table job_origins (
     cluster text not null,
     id text not null,
     name text not null,
     data text not null,
     script text,
     primary key (cluster, id, name)
   ) without rowid;
   create index jobs_by_output on job_logs (cluster, json_extract(paths, '$[0]'));
   create index jobs_by_errors on job_logs (cluster, json_extract(paths, '$[1]'));

   -- Every job that ended before this time is in the table of jobs.
   create table jobs_complete (cluster text primary key, until integer not null) without rowid;

   -- Each submission that runs a job again, from before it is sent.
   create table reruns (
     cluster text not null,
     key text not null,
     name text not null,
     follows text not null,
     id text,
     state text not null,
     data text not null,
     primary key (cluster, key)
   );
   create index reruns_by_job on reruns (cluster, state, id);`,

  `-- In a later step, a digest of the attempts whose outputs this one was given.
   alter table attempts add column inputs integer;`,

  `-- The outbox: each message, on each channel, as JSON.
   create table messages (id integer primary key, state text not null, data text not null);

   -- How each whole last came to rest, and the clusters whose need of a login has been told.
   create table endings (whole text primary key, data text not null) without rowid;
   create table outages (cluster text primary key) without rowid;`,

  `alter table attempts add column cpuSeconds real;

   -- What each try that began has used, as JSON. It is open until the scheduler has had its last word on the job.
   create table usage (
     run text not null references runs on delete cascade,
     chunk integer not null,
     number integer not null,
     job text,
     isOpen integer not null,
     data text not null,
     primary key (run, chunk, number)
   ) without rowid;
   create index usage_by_job on usage (run, job);
   create index open_usage on usage (run, job) where isOpen;`,

  `-- How far each attempt's $CHUNK_METRICS and log have been read, as JSON. A settled one is read again at dueAt.
   create table readings (
     run text not null references runs on delete cascade,
     chunk integer not null,
     array integer not null,
     dueAt integer,
     data text,
     primary key (run, chunk, array)
   ) without rowid;
   create index due_readings on readings (run, dueAt) where dueAt is not null;

   -- The values that an attempt gave under one name. All points are pairs of float64.
   create table series (
     id integer primary key,
     run text not null references runs on delete cascade,
     chunk integer not null,
     array integer not null,
     name text not null,
     count integer not null,
     isFinite integer not null,
     recent blob
   );
   create unique index series_by_attempt on series (run, chunk, array, name);
   create index series_by_name on series (run, name, chunk);
   create table blocks (
     series integer not null references series on delete cascade,
     lastStep integer not null,
     points blob not null,
     primary key (series, lastStep)
   );
   create table outlines (series integer primary key references series on delete cascade, points blob not null);`,

  `-- How many chunks a retry's job runs at once, where that is fewer than its run's.
   alter table requests add column atOnce integer;`,
];
