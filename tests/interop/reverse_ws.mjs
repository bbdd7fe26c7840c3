// Answers each WebSocket message with its bytes reversed, in two fragments, once its ping has been answered.
// With "stream", it sends each message back as it is instead. The path /who tells of the handshake, and closes.
import { WebSocketServer } from "ws";

const server = new WebSocketServer({ host: "127.0.0.1", port: 0, handleProtocols: (offered) => [...offered].pop() });
server.on("listening", () => console.log(server.address().port));
server.on("connection", (socket, request) => {
    if (request.url.startsWith("/who")) {
        socket.send(`${request.url} ${request.headers.authorization} ${socket.protocol}`);
        socket.close(4001, "go away");
        return;
    }
    socket.ping("there?");
    const ponged = new Promise((resolve) => socket.on("pong", (data) => String(data) === "there?" && resolve()));
    socket.on("message", async (data, binary) => {
        await ponged;
        const answer = process.argv[2] === "stream" ? data : data.reverse();
        socket.send(answer.subarray(0, answer.length >> 1), { binary, fin: false });
        socket.send(answer.subarray(answer.length >> 1), { binary, fin: true });
    });
});
