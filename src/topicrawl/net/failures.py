"""Puts what went wrong with a request into words. None of them quotes a header or a proxy's address."""

import errno
import os
import socket

import aiohttp

from topicrawl.net.messages import ErrorKind, Failure

MAX_HEADER_BYTES, MAX_HEADERS = 65_536, 500
PROXY_WANTS_PASSWORD = Failure(ErrorKind.HOST, "the proxy refuses its user name and password (HTTP 407)")
_UNKNOWN_ISSUER = (2, 18, 19, 20, 21)  # OpenSSL's codes.


def failure_of(error: Exception) -> Failure:
    match error:
        case aiohttp.ClientConnectorCertificateError():
            cause = getattr(error.certificate_error, "verify_message", error.certificate_error)
            if getattr(error.certificate_error, "verify_code", 0) in _UNKNOWN_ISSUER:
                cause = f"{cause}: the server leaves out an intermediate certificate, or its CA needs --ca-file"
            return Failure(ErrorKind.HOST, f"its TLS certificate is not trusted ({cause})")
        case aiohttp.ClientSSLError():
            return Failure(ErrorKind.HOST, "the TLS handshake failed (is it an http:// site?)")
        case aiohttp.ClientProxyConnectionError():
            return Failure(ErrorKind.NETWORK, "could not connect to the proxy")
        case aiohttp.ClientHttpProxyError():
            refusal = Failure(ErrorKind.NETWORK, f"the proxy would not connect to it (HTTP {error.status})")
            return PROXY_WANTS_PASSWORD if error.status == 407 else refusal
        case aiohttp.ClientConnectorDNSError() if error.errno != socket.EAI_AGAIN:
            return Failure(ErrorKind.HOST, "its name was not found in the DNS")
        case aiohttp.ClientConnectorDNSError():
            return Failure(ErrorKind.NETWORK, "the DNS did not answer")
        case aiohttp.ClientConnectorError():
            cause = os.strerror(error.errno or 0).lower() if error.errno in errno.errorcode else "no address answered"
            return Failure(ErrorKind.NETWORK, f"could not connect ({cause})")
        case TimeoutError():
            return Failure(ErrorKind.NETWORK, "timed out")
        case aiohttp.ClientPayloadError():
            return Failure(ErrorKind.NETWORK, "the response broke off")
        case aiohttp.ClientResponseError() if "Got more than" in error.message:
            return Failure(ErrorKind.TOO_LARGE, f"one of its headers is larger than {MAX_HEADER_BYTES // 1024} KiB")
        case aiohttp.ClientResponseError() if "Too many headers" in error.message:
            return Failure(ErrorKind.TOO_LARGE, f"it has more than {MAX_HEADERS} headers")
        case aiohttp.ClientResponseError() | aiohttp.http.HttpProcessingError():
            # The parser's first line names the fault, and a colon leads on to the bytes that it quotes.
            cause = error.message.strip().partition("\n")[0].partition(":")[0].partition("'")[0].strip()
            # What is no HTTP at all may be the end of an earlier answer, or come from a server that is starting.
            kind = ErrorKind.NETWORK if cause.startswith("Bad status line") else ErrorKind.MALFORMED
            return Failure(kind, f"the answer was not valid HTTP ({cause[:80] or 'no cause given'})")
        case ValueError():
            return Failure(ErrorKind.HOST, "the request cannot be sent, as its host's name or a cookie is not valid")
        case _:
            return Failure(ErrorKind.NETWORK, "the server closed the connection")
