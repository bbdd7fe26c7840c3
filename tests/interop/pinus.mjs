// Pinus's own connector, which does its handshake, heartbeats and message coding. The cluster behind it is left out,
// since that would listen on other addresses. Each request is answered with its route and its body.
import connectors from "pinus/dist/lib/connectors/hybridconnector.js";
import framework from "pinus/dist/lib/pinus.js";

const connector = new connectors.HybridConnector(0, "127.0.0.1", { heartbeat: 1, distinctHost: true });
Object.defineProperty(framework.pinus, "app", { value: { components: { __connector__: { connector } } } });
connector.on("connection", (socket) => {
    socket.on("message", (packet) => {
        const { id, route, body } = connector.decode(packet);
        socket.send(connector.encode(id, route, { route, body }));
    });
});
connector.start(() => connector.listeningServer.on("listening", () => console.log(connector.listeningServer.address().port)));
