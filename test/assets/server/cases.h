// What a client sends, the statuses that it must get, and whether the connection then ends.
#pragma once

#include "common/buffer.h"

#define CASE(name, input, answers) \
  { name, {input, sizeof(input) - 1}, answers }
#define GET "GET /json HTTP/1.1\r\nHost: a\r\n"
#define POST "POST /json HTTP/1.1\r\nHost: a\r\n"
#define CHUNKED POST "Transfer-Encoding: chunked\r\n\r\n"
#define WHOLE GET "\r\n"

static const struct conformance_case {
  const char *name;
  struct text input;
  const char *answers;
} CASES[] = {
    CASE("a plain request", WHOLE, "200"),
    CASE("an unfinished head", GET, ""),
    CASE("a pipeline, in order", WHOLE "GET /x HTTP/1.1\r\nHost: a\r\n\r\n" WHOLE, "200 404 200"),
    CASE("a query", "GET /plaintext?a=%20 HTTP/1.1\r\nHost: a\r\n\r\n", "200"),
    CASE("a longer path", "GET /jsonp HTTP/1.1\r\nHost: a\r\n\r\n", "404"),
    CASE("a whole URL", "GET HTTP://a:80/json HTTP/1.1\r\nHost: a\r\n\r\n", "200"),
    CASE("a URL with no path", "GET http://a HTTP/1.1\r\nHost: a\r\n\r\n", "404"),
    CASE("an asterisk", "OPTIONS * HTTP/1.1\r\nHost: a\r\n\r\n", "404"),
    CASE("bare line feeds", "GET /json HTTP/1.1\nHost: a\n\n", "200"),
    CASE("blank lines between requests", "\r\n" WHOLE "\r\n\n" WHOLE, "200 200"),
    CASE("empty, padded and UTF-8 values", GET "A:\r\nB: \t b \t\r\nC: é\r\n\r\n", "200"),
    CASE("an upgrade, ignored", GET "Connection: Upgrade\r\nUpgrade: h2c\r\n\r\n", "200"),

    CASE("a close", GET "Connection: close\r\n\r\n" WHOLE, "200 end"),
    CASE("a close in a list, in capitals", GET "CONNECTION: TE , Close\r\n\r\n", "200 end"),
    CASE("a word like close", GET "Connection: closed\r\n\r\n", "200"),
    CASE("HTTP/1.0", "GET /json HTTP/1.0\r\n\r\n", "200 end"),
    CASE("HTTP/1.0 kept alive", "GET /json HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n", "200"),

    CASE("a body", POST "Content-Length: 5\r\n\r\nGET /" WHOLE, "200 200"),
    CASE("an empty body", POST "Content-Length: 0\r\n\r\n" WHOLE, "200 200"),
    CASE("an unfinished body", POST "Content-Length: 5000000000\r\n\r\nab", ""),
    CASE("a length said twice", POST "Content-Length: 1\r\ncontent-length:1\r\n\r\na", "200"),
    CASE("chunks", CHUNKED "1\r\n\n\r\nA;x=y\r\n0123456789\r\n0\r\n\r\n" WHOLE, "200 200"),
    CASE("trailers", CHUNKED "0\r\nA: b\r\nC: d\r\n\r\n" WHOLE, "200 200"),
    CASE("compressed chunks", POST "Transfer-Encoding: gzip, Chunked\r\n\r\n0\r\n\r\n", "200"),
    CASE("a wait for leave", POST "Expect: 100-continue\r\nContent-Length: 1\r\n\r\n", "100"),
    CASE("leave, used", POST "Expect: 100-continue\r\nContent-Length: 1\r\n\r\na", "100 200"),

    CASE("no Host", "GET /json HTTP/1.1\r\n\r\n", "400 end"),
    CASE("two Hosts", GET "Host: b\r\n\r\n", "400 end"),
    CASE("no version", "GET /json\r\n", "400 end"),
    CASE("a short version", "GET /json HTTP/1\r\n", "400 end"),
    CASE("no method", " /json HTTP/1.1\r\n", "400 end"),
    CASE("a space in the target", "GET /a b HTTP/1.1\r\n", "400 end"),
    CASE("a space before a colon", GET "A : b\r\n\r\n", "400 end"),
    CASE("no colon", GET "A\r\n\r\n", "400 end"),
    CASE("a folded header", GET "A: b\r\n c\r\n\r\n", "400 end"),
    CASE("a NUL in a value", GET "A: b\0c\r\n\r\n", "400 end"),
    CASE("a bare CR in a value", GET "A: b\rc\r\n\r\n", "400 end"),
    CASE("a TLS handshake", "\x16\x03\x01\x02\x00\x01", "400 end"),
    CASE("HTTP/2's preface", "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", "505 end"),
    CASE("nonsense after a good request", WHOLE "\x01" WHOLE, "200 400 end"),

    CASE("two lengths", POST "Content-Length: 1\r\nContent-Length: 2\r\n\r\nab", "400 end"),
    CASE("a signed length", POST "Content-Length: +1\r\n\r\na", "400 end"),
    CASE("an empty length", POST "Content-Length:\r\n\r\n", "400 end"),
    CASE("a length past 64 bits", POST "Content-Length: 18446744073709551617\r\n\r\na", "400 end"),
    CASE("a length and chunks", POST "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
         "400 end"),
    CASE("chunks not last", POST "Transfer-Encoding: chunked, gzip\r\n\r\n", "400 end"),
    CASE("chunks in HTTP/1.0", "POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n", "400 end"),
    CASE("a chunk with no size", CHUNKED "\r\n", "400 end"),
    CASE("a chunk size past 64 bits", CHUNKED "10000000000000001\r\na\r\n", "400 end"),
    CASE("two sizes for a chunk", CHUNKED "1 2\r\na\r\n0\r\n\r\n", "400 end"),
    CASE("a chunk longer than it says", CHUNKED "1\r\nab\r\n", "400 end"),
    CASE("a chunk line with a bare line feed", CHUNKED "1;x\na\r\n", "400 end"),
};
