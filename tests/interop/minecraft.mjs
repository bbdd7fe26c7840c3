// An offline-mode Minecraft server that says each chat line back.
import minecraft from "minecraft-protocol";

const server = minecraft.createServer({ host: "127.0.0.1", port: 0, "online-mode": false, version: "1.16.5", motd: "a test" });
server.on("listening", () => console.log(server.socketServer.address().port));
server.on("playerJoin", (player) => {
    player.on("chat", ({ message }) => {
        player.write("chat", { message: JSON.stringify({ text: `${player.username} ${message}` }), position: 0, sender: player.uuid });
    });
});
