//! An HTTP status, for a reader who knows none by heart.

/// "404 not found".
pub fn status_in_words(status: u16) -> String {
    let words = match status {
        0 => "no response",
        200..300 => "OK",
        301 | 308 => "permanent redirect",
        302 | 303 | 307 => "temporary redirect",
        304 => "not modified",
        300..400 => "redirect",
        401 => "needs a login",
        403 => "forbidden",
        404 => "not found",
        410 => "gone",
        429 => "too many requests",
        400..500 => "refused",
        500..600 => "server error",
        _ => "unusual status",
    };
    format!("{status} {words}")
}
