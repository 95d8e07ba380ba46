//! The redirect map, the redirect check and changes in backlinks, in each front end.

use crate::support::*;

/// Returns an export with two backlinks from each of seven sites, and one more. `is_lost` marks the fourteen.
fn backlinks(is_lost: bool) -> String {
    let row = |number: u32| format!("{number},https://site-{number}.example/,https://example.com/,a,false,{is_lost}\n");
    let rows: String = (1..=7).chain(1..=7).map(row).collect();
    format!(
        "Page ascore,Source url,Target url,Anchor,Nofollow,Lost link\n\
         {rows}9,https://stays.example/,https://example.com/,b,false,false\n"
    )
}

#[test]
fn a_short_list_of_lost_backlinks_gives_the_same_total_as_the_headline() {
    let files = [("a", &*backlinks(false)), ("b", &backlinks(true))];
    let reply = text(&run_among(&files, &["compare", "a", "b"]).stdout);
    assert_says(&reply, "14 backlinks were lost");
    assert_says(
        &reply,
        "Backlinks lost (the 10 best rated of 14)\n• `https://site-7.example/` (rated 7) to `/`, 2 links",
    );
}
