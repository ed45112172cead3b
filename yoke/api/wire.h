// What a client and a server agree on.

#ifndef YOKE_API_WIRE_H_
#define YOKE_API_WIRE_H_

namespace yoke {

// Raised only when old and new can no longer talk. It is sent in kProtocolHeader.
inline constexpr int kProtocolVersion = 1;
inline constexpr char kProtocolHeader[] = "Yoke-Protocol";

inline constexpr char kCallPath[] = "/v1/functions/call";
inline constexpr char kBulkPath[] = "/v1/functions/bulk";
inline constexpr char kExportPath[] = "/v1/universe/export";
inline constexpr char kImportPath[] = "/v1/universe/import";

// In the binary form a request is an Envelope, and a reply is the response message or, as
// kRefusalType, a SerializeRefusal(). A function's refusal has status 200, which keeps the
// connection.
inline constexpr char kBinaryType[] = "application/x-protobuf";
inline constexpr char kRefusalType[] = "application/x-yoke-refusal";

}  // namespace yoke

#endif  // YOKE_API_WIRE_H_
