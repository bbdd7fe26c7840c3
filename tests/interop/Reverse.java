import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.*;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.*;
import io.netty.handler.codec.protobuf.*;
import java.net.InetSocketAddress;
import java.nio.ByteOrder;

/** Answers each packet with its bytes reversed. Arguments: "varint", or WIDTH ADJUSTMENT le|be. */
public class Reverse extends SimpleChannelInboundHandler<ByteBuf> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf body)
    {
        ByteBuf reversed = Unpooled.buffer(body.readableBytes());
        for (int i = body.writerIndex() - 1; i >= body.readerIndex(); i--)
            reversed.writeByte(body.getByte(i));
        context.writeAndFlush(reversed);
    }

    static ChannelHandler[] framing(String[] words)
    {
        if (words[0].equals("varint"))
            return new ChannelHandler[] {new ProtobufVarint32FrameDecoder(), new ProtobufVarint32LengthFieldPrepender()};
        int width = Integer.parseInt(words[0]), adjustment = Integer.parseInt(words[1]);
        ByteOrder order = words[2].equals("le") ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
        return new ChannelHandler[] {new LengthFieldBasedFrameDecoder(order, 1 << 24, 0, width, adjustment, width, true),
                                     new LengthFieldPrepender(order, width, -adjustment, false)};
    }

    public static void main(String[] words) throws Exception
    {
        ServerBootstrap server = new ServerBootstrap().group(new NioEventLoopGroup(1));
        server.channel(NioServerSocketChannel.class).childHandler(new ChannelInitializer<Channel>() {
            @Override
            protected void initChannel(Channel channel)
            {
                channel.pipeline().addLast(framing(words)).addLast(new Reverse());
            }
        });
        Channel listener = server.bind("127.0.0.1", 0).sync().channel();
        System.out.println(((InetSocketAddress)listener.localAddress()).getPort());
    }
}
