import socket

from playwright.sync_api import expect

PATIENCE = {"timeout": 60_000}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def refusal(site, *arguments):
    """The one sentence with which `serve` ends, having printed no link."""
    result = site.run("serve", "--port", 0, "--workers", 0, *arguments, check=False, timeout=100)
    assert (result.returncode, result.stdout) == (1, "")
    assert "Traceback" not in result.stderr
    return result.stderr.splitlines()[-1]


def log_in(tab, link):
    tab.goto(link)
    with tab.expect_navigation():
        tab.get_by_role("button", name="Log in").click()


def begin(tab, link):
    tab.goto(link)
    tab.get_by_role("checkbox").check()
    tab.get_by_role("button", name="Continue").click()
    tab.wait_for_url("**/r/*/")
    tab.locator("main .primary").click()


def answer_a_page(tab):
    tab.wait_for_selector("[name=photo]", state="attached")
    tab.wait_for_function(
        "() => [...document.querySelectorAll('label:has([name=photo]) img')]"
        ".every(photo => photo.naturalWidth)"
    )
    tab.locator("label:has([name=photo])").first.click()
    with tab.expect_navigation():
        tab.locator("#task .primary").click()


def expect_receipt(tab):
    expect(tab.get_by_role("heading", level=1)).to_contain_text("Thank you", **PATIENCE)
