import type { Server as HttpServer } from 'node:http';
import { Server, type Socket } from 'socket.io';
import { z } from 'zod';
import type { Engine } from '../engine/engine';
import { readFollowed } from '../engine/views/followed-log';
import { messageOf } from '../model/errors';
import { jobChoice } from '../model/api/cluster-views';
import type { ClientMessages, LogTarget, ServerMessages } from '../model/api/messages';
import { systemClock } from '../system/clock';
import { Loop } from '../system/timing';
import { type Access, isOwnOrigin } from './access';

const logTarget = z.object({ run: z.string(), chunk: z.number().int(), attempt: z.number().int() }).or(jobChoice);
const followMs = 1000;

/** Sends a log's end, and then what is added, until its attempt is settled. */
function followLog(engine: Engine, socket: Socket<ClientMessages, ServerMessages>, target: LogTarget): Loop {
  let sent: { to: number; size: number | null } | null = null;
  const step = async () => {
    // A page cannot show megabytes a second, so a log that races ahead is taken up at its end again.
    const from = sent?.size && sent.size - sent.to < 4 ? sent.to : undefined;
    const { part, isLive } = await readFollowed(engine, target, from);
    if (part.to !== sent?.to || part.size !== sent.size) socket.emit('log', target, part);
    sent = part;
    return isLive || (part.size ?? 0) - part.to >= 4 ? followMs : Infinity;
  };
  return new Loop(systemClock, step, (error) => {
    socket.emit('log', target, { problem: messageOf(error) });
    sent = null;
    return 5 * followMs;
  }).start();
}

export function attachSocket(server: HttpServer, engine: Engine, access: Access) {
  const io = new Server<ClientMessages, ServerMessages>(server, {
    serveClient: false,
    maxHttpBufferSize: 10_000,
    connectTimeout: 10_000,
    allowRequest: ({ headers }, decide) => decide(null, isOwnOrigin(headers.host, headers.origin)),
  });
  io.use(({ handshake }, next) => {
    const admitted =
      access.admits(handshake.auth.token) || access.admits(handshake.headers.authorization?.replace(/^Bearer /i, ''));
    next(admitted ? undefined : new Error('unauthorized'));
  });

  io.on('connection', (socket) => {
    let room: string | null = null;
    let follower: Loop | null = null;
    socket.on('watch', (run: unknown) => {
      if (room) void socket.leave(room);
      room = typeof run === 'string' ? `run ${run}` : null;
      if (room) void socket.join(room);
    });
    socket.on('follow', (message: unknown) => {
      void follower?.stop();
      const target = logTarget.safeParse(message).data;
      follower = target ? followLog(engine, socket, target) : null;
    });
    socket.on('replay', (ms: unknown) => {
      if (typeof ms !== 'number') return;
      for (const announcement of engine.publisher.announcementsOfLast(ms)) socket.emit('announcement', announcement);
    });
    socket.on('disconnect', () => void follower?.stop());
  });

  engine.publisher.on('run', (run) => io.emit('run', run));
  engine.publisher.on('clusters', (clusters) => io.emit('clusters', clusters));
  engine.publisher.on('removed', (run) => io.emit('removed', run));
  engine.publisher.on('announcement', (announcement) => io.emit('announcement', announcement));
  engine.publisher.on('jobs', () => io.emit('jobs'));
  engine.publisher.on('grid', (change) => io.to(`run ${change.run}`).emit('grid', change));
  engine.messages.on('changed', () => io.emit('notify'));
  engine.jobChecks.on('changed', (check) => io.emit('jobCheck', check));
  return io;
}
