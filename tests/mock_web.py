"""A loopback server that behaves as Flickr, Commons and iNaturalist are documented to."""

import json
import random
import re
import sys
import threading
import time
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from PIL import Image, ImageDraw

KEY = "good-key"
CONTACT = "operator@example.org"
# By id: scientific name, common name, observations, and any other names.
TAXA = {
    7: ("Digitalis", "Foxgloves", 900),
    8: ("Sciurus niger", "Fox Squirrel", 800),
    42: ("Vulpes vulpes", "Red Fox", 700, "Rotfuchs"),
    43: ("Vulpes lagopus", "Arctic Fox", 60),
}


class Request(NamedTuple):
    path: str
    query: dict
    headers: dict
    time: float


def picture(number, size=(48, 32), format="JPEG", **options):
    """A small picture unlike that of any other number."""
    coarse = Image.frombytes("RGB", (4, 4), random.Random(number).randbytes(48))
    file = BytesIO()
    coarse.resize(size, Image.Resampling.BICUBIC).save(file, format, **options)
    return file.getvalue()


def card(format="PNG"):
    """What a host shows in place of a photo."""
    image, file = Image.new("RGB", (500, 374), "#eee"), BytesIO()
    ImageDraw.Draw(image).text((60, 170), "This photo is no longer available", "#555", font_size=26)
    image.save(file, format)
    return file.getvalue()


def reply(body=b"", status=200, **headers):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return status, {name.replace("_", "-"): str(value) for name, value in headers.items()}, body


def stalling(seconds):
    return lambda request: time.sleep(seconds) or reply(status=504)


THROTTLED = reply(status=429, Retry_After=1)
CUT_OFF = reply(b"\xff\xd8", Content_Length=5000, Connection="close")
WEB_PAGE = reply(b"<!DOCTYPE html><title>Gone</title>")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urlsplit(self.path)
        request = Request(url.path, dict(parse_qsl(url.query)), dict(self.headers), time.time())
        status, headers, body = self.server.answer(request)
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class MockWeb(ThreadingHTTPServer):
    """`faults[path]` lists answers to give first, None being the usual one; `fixed[path]` stays.

    Photos are numbered from 1 in order of relevance. Every tenth has no open licence.
    `unscalable` gives some Commons files a type, and `changed` other details of theirs or of an
    iNaturalist photo, both by number.
    """

    request_queue_size = 64

    def __init__(self, host="127.0.0.1", total=30):
        super().__init__((host, 0), Handler)
        self.url = f"http://{host}:{self.server_port}"
        self.total, self.undercount = total, 1
        self.faults, self.fixed = defaultdict(list), {}
        self.unscalable, self.changed, self.taxa = {}, {}, dict(TAXA)
        self.requests, self.sent = [], Counter()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()

    def handle_error(self, *arguments):
        if not isinstance(sys.exception(), OSError):  # Clients may hang up.
            super().handle_error(*arguments)

    @property
    def environment(self):
        services = ("flickr", "commons", "inaturalist")
        return {f"ICONIC_{name.upper()}_API": f"{self.url}/{name}" for name in services} | {
            "ICONIC_FLOWERS_URL": f"{self.url}/flowers.tgz",
            "ICONIC_ALLOWED_NETWORKS": "127.0.0.1/32",
            "ICONIC_CONTACT": CONTACT,
        }

    def asked(self, path):
        return [request for request in self.requests if request.path.startswith(path)]

    def photo_url(self, number):
        return f"{self.url}/photos/{number}/medium.jpg"

    def answer(self, request):
        self.requests.append(request)
        faults = self.faults.get(request.path)
        answer = (faults.pop(0) if faults else None) or self.fixed.get(request.path)
        answer = answer or getattr(self, request.path.split("/")[1], reply(status=404))
        return answer(request) if callable(answer) else answer

    def photos(self, request):
        _, _, number, size = request.path.split("/")
        if "utm_campaign" in request.query and not has_contact(request):
            return reply(status=429)
        if request.headers.get("Range") == "bytes=0-0":
            return reply(b"\xff", 206)
        self.sent[int(number)] += 1
        return reply(picture(int(number), (48, 32) if size == "medium.jpg" else (8, 8)))

    def flickr(self, request):
        query = request.query
        if query["api_key"] != KEY:
            return reply({"stat": "fail", "code": 100, "message": "Invalid API Key"})
        first, last = int(query.get("min_upload_date", 0)), int(query.get("max_upload_date", 2**33))
        licences = query["license"].split(",") if "license" in query else ("0", "4")
        numbers = [
            number
            for number in range(1, self.total + 1)
            if first <= uploaded(number) <= last and flickr_licence(number) in licences
        ]
        if query["sort"] != "relevance":
            numbers.sort(key=uploaded, reverse=True)
        size = min(int(query["per_page"]), 500)
        # Past the end or the cap, the last page comes again.
        start = min(int(query["page"]) - 1, max(min(len(numbers), 4000) - 1, 0) // size) * size
        found = [
            {"id": str(n), "owner": "12@N01", "ownername": "Ann", "license": flickr_licence(n)}
            | {"title": f"Fox {n}", "url_m" if n % 7 else "url_z": self.photo_url(n)}
            for n in numbers[start : start + size]
        ]
        total = int(len(numbers) * self.undercount)
        photos = {"page": query["page"], "pages": -(-total // size), "total": str(total)}
        return reply({"stat": "ok", "photos": photos | {"photo": found}})

    def repeat_flickr_page(self, request):
        return self.flickr(request._replace(query=request.query | {"page": "1"}))

    def commons(self, request):
        query, answer = request.query, {"batchcomplete": True}
        if not has_contact(request):
            return reply(status=429)
        if "pageids" in query:
            numbers = sorted(map(int, query["pageids"].split("|")), reverse=True)
        else:
            offset = int(query.get("gsroffset") or query.get("gcmcontinue") or 0)
            if offset >= 10_000:
                return reply({"error": {"code": "cirrussearch-offset-too-large", "info": "Far"}})
            end = min(offset + 50, self.total)
            is_search = query["generator"] == "search"
            numbers = range(end, offset, -1) if is_search else range(offset + 1, end + 1)
            if end < self.total:
                key = "gsroffset" if is_search else "gcmcontinue"
                answer["continue"] = {key: end, "continue": f"{key}||"}
        if "iiurlwidth" in query and self.unscalable.keys() & set(numbers):
            info = "Could not normalize image parameters."
            return reply({"error": {"code": "urlparamnormal", "info": info}})
        if numbers:
            answer["query"] = {"pages": [self.commons_file(n, query) for n in numbers]}
        return reply(answer)

    def commons_file(self, number, query):
        facts = {
            "Artist": '<a href="//x">Ann &amp; Bo</a>',
            "Credit": '<span class="int-own-work" lang="en">Own work</span>',
            "Attribution": "Ann &amp; Bo / <i>Wikimedia Commons</i>",
            "LicenseShortName": "CC BY-SA 4.0" if number % 10 else "CC BY-NC 2.0",
            "LicenseUrl": "https://creativecommons.org/licenses/by-sa/4.0",
        } | self.changed.get(number, {})
        info = {
            "mime": self.unscalable.get(number, "image/jpeg"),
            "url": f"{self.url}/photos/{number}/original.jpg",
            "descriptionurl": f"{self.url}/wiki/{number}",
            "extmetadata": {name: {"value": value} for name, value in facts.items() if value},
        }
        if "iiurlwidth" in query:
            info["thumburl"] = f"{self.photo_url(number)}?utm_campaign=imageinfo"
        file = {"pageid": number, "title": f"File:{number}.jpg", "imageinfo": [info]}
        return file | ({"index": number} if query.get("generator") == "search" else {})

    def inaturalist(self, request):
        if "/taxa" in request.path:
            return self.find_taxa(request)
        size = min(int(request.query["per_page"]), 200)
        if int(request.query.get("page", 1)) * size > 10_000:
            return reply({"error": "Result window is too large", "status": 403}, 403)
        numbers = range(int(request.query["id_above"]) + 1, self.total + 1)[:size]
        numbers = numbers if request.query["taxon_id"] == "42" else []
        return reply({"results": [self.observation(number) for number in numbers]})

    def find_taxa(self, request):
        """Any name may match. The most observed come first, after autocomplete's exact match."""
        last, words, found = request.path.rpartition("/")[2], request.query.get("q", "").lower(), []
        for number, (name, common, count, *others) in self.taxa.items():
            terms = [term for term in (name, common, *others) if words and words in term.lower()]
            if terms or last == str(number):
                taxon = {"id": number, "name": name, "rank": "species" if " " in name else "genus"}
                taxon |= {"preferred_common_name": common, "observations_count": count}
                found.append(taxon | {"matched_term": next(iter(terms), None)})
        found.sort(key=lambda taxon: -taxon["observations_count"])
        if last == "autocomplete":
            found.sort(key=lambda taxon: taxon["matched_term"].lower() != words)
        return reply({"total_results": len(found), "results": found[:30]})

    def observation(self, number):
        def photo(identifier, licence):
            return {
                "id": identifier,
                "license_code": licence,
                "attribution": "(c) Ann, some rights reserved (CC BY)",
                "url": f"{self.url}/photos/{identifier}/square.jpg",
            } | self.changed.get(identifier, {})

        closed = [] if number % 10 else [photo(number + 10**6, None)]
        user = {"login": "bo_b", "name": "Bo" if number % 2 else None}
        return {"id": number, "user": user, "photos": [*closed, photo(number, "cc-by")]}


def has_contact(request):
    return re.search(r"\(.*(@|https?://).*\)", request.headers["User-Agent"])


def uploaded(number):
    """Unrelated to relevance, and shared by three photos at a time."""
    return 1_100_000_000 + number // 3 * 7_654_321_987 % 600_000_000


def flickr_licence(number):
    return "4" if number % 10 else "0"
