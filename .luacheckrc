std = "lua52"
files["tools/capture/dissector.lua"].read_globals = {
    "LAYOUT", "Proto", "ProtoField", "DissectorTable", "ByteArray", "UInt64", "Int64", "base", "bit",
    "PI_MALFORMED", "PI_ERROR", "DESEGMENT_ONE_MORE_SEGMENT",
}
