"""The Hardware page in Chromium, with the loopback mock as Nexus."""

import re
import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from tests.backends.nexus_mock import machine_of
from tests.dashboard.steps import choose, settled


@pytest.fixture
def nexus(nexus_mock, server_home):
    nexus_mock.reset()
    yield nexus_mock
    nexus_mock.registering.set()
    shutil.rmtree(server_home / "jobs", ignore_errors=True)


def open_form(page):
    page.get_by_text("Submit to Quantinuum Nexus").click()
    expect(page.get_by_text("Settings:")).to_be_visible()
    settled(page)


def test_a_double_click_a_slow_service_and_a_reload_buy_one_job(page, address, nexus):
    nexus.status = "QUEUED"
    nexus.registering.clear()
    page.goto(f"{address}/hardware?q=Losses+narrowed&device=H2-2&shots=100")
    open_form(page)
    agree = page.get_by_text("I agree to spend")
    price = re.search(r"[\d.]+", agree.inner_text())[0]
    page.get_by_label("The most it may cost").fill(price)
    agree.click()
    page.get_by_role("button", name="Pay and submit").dblclick(delay=50)
    assert nexus.arrived.wait(120)
    expect(
        page.get_by_text("Checking and sending").or_(page.get_by_text("Waiting for Nexus"))
    ).to_be_visible()

    page.reload()
    expect(page.get_by_text("Waiting for Nexus to confirm")).to_be_visible()
    nexus.registering.set()
    expect(page.get_by_text(f"Submitted on H2-2E, {price} HQC")).to_be_visible()
    open_form(page)
    (nexus_id,) = nexus.jobs
    expect(page.get_by_text(f"Its Nexus id is {nexus_id}")).to_be_visible()
    expect(page.get_by_role("button", name="Pay")).to_have_count(0)

    page.get_by_role("button", name="Collect (free)").click()
    expect(page.get_by_text(f"Queued on H2-2E, {price} HQC")).to_be_visible()
    nexus.status = "COMPLETED"
    settled(page)
    page.get_by_role("button", name="Collect (free)").dblclick()
    bill = page.get_by_text(f"Nexus billed {nexus.billed:.2f} HQC")
    expect(bill).to_be_visible()
    settled(page)
    expect(page.get_by_text("Stale.")).to_have_count(0)

    choose(page, "Device", "H2-1")
    expect(page.get_by_text("Stale. It was not made with")).to_be_visible()
    expect(bill).to_be_visible()
    assert [*map(machine_of, nexus.jobs.values())] == ["H2-2E"]


def test_a_result_names_its_settings_and_goes_stale_after_a_change_or_cancel(page, address):
    text = "Net+sales+and+profit+rose+sharply+this+year"  # long enough for its run to be cancelled
    page.goto(f"{address}/hardware?q={text}&device=Helios-1&shots=10000&adaptive=True")
    expect(page.get_by_text("On Helios-1 this run would cost")).to_be_visible()
    expect(page.get_by_text("The run settled the verdict with 99% confidence")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Programs as QIR").click()
    assert zipfile.ZipFile(download.value.path()).namelist() == ["program-1.ll", "index.json"]

    choose(page, "Run on", "Noisy emulator")
    expect(page.get_by_text("Stale. The settings have changed")).to_be_visible()
    page.get_by_text("Stop once the verdict").click()
    choose(page, "Device", "H2-1")
    settled(page)
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_text("Emulating:")).to_be_visible()
    # A real click first waits for the page to stand still, by when the run may be over.
    page.get_by_role("button", name="Cancel", exact=True).dispatch_event("click")
    expect(page.get_by_role("button", name="Cancel", exact=True)).to_have_count(0)
    expect(page.get_by_text("Stale.")).to_be_visible()
    expect(page.get_by_text("shots backend: adaptive with at most 10,000 shots")).to_be_visible()
