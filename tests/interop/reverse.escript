#!/usr/bin/env escript
%% Answers each packet with its bytes reversed, framed by {packet, N}.
main([Width]) ->
    Options = [binary, {packet, list_to_integer(Width)}, {active, false}, {ip, {127, 0, 0, 1}}],
    {ok, Listener} = gen_tcp:listen(0, Options),
    {ok, Port} = inet:port(Listener),
    io:format("~b~n", [Port]),
    {ok, Socket} = gen_tcp:accept(Listener),
    serve(Socket).

serve(Socket) ->
    case gen_tcp:recv(Socket, 0) of
        {ok, Body} ->
            ok = gen_tcp:send(Socket, lists:reverse(binary_to_list(Body))),
            serve(Socket);
        {error, closed} ->
            ok
    end.
