// A Colyseus server whose rooms keep each session's score. "arena" holds a seat after a drop, and "strict" does not.
// The matchmaker is slow, and it is down the first time that a player comes back.
import "./no_dialing.mjs";
import { setTimeout as sleep } from "node:timers/promises";
import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";

const SCORE = 1;

class Strict extends Room {
    scores = {};

    onCreate() {
        this.onMessage(SCORE, (client) => {
            this.scores[client.sessionId] = (this.scores[client.sessionId] ?? 0) + 1;
            client.sendBytes(SCORE, Uint8Array.of(this.scores[client.sessionId]));
        });
    }
}

class Arena extends Strict {
    async onLeave(client, consented) {
        if (!consented) await this.allowReconnection(client, 60);
    }
}

class Unreliable extends Server {
    wasDown = new Set();

    async handleMatchMakeRequest(request, response) {
        await sleep(1200); // several frames, even for a client that the system holds up for a second
        if (!request.url.includes("/reconnect/") || this.wasDown.has(request.url)) {
            return super.handleMatchMakeRequest(request, response);
        }
        this.wasDown.add(request.url);
        response.writeHead(503).end();
    }
}

const server = new Unreliable({ transport: new WebSocketTransport(), greet: false });
server.define("arena", Arena);
server.define("strict", Strict);
await server.listen(0, "127.0.0.1");
console.log(server.transport.server.address().port);
