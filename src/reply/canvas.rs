//! A white picture with rectangles and lines of text on it, which is all that the chart needs.
//!
//! An SVG renderer was rejected: its font stack took an eighth of the build.

use std::io;

use ab_glyph::{Font, FontRef, Glyph, PxScale, ScaleFont, point};

/// A colour's red, green and blue parts.
pub type Colour = [u8; 3];

const WHITE: Colour = [0xff; 3];

#[derive(Clone, Copy)]
pub struct Pen {
    /// The font's size in pixels per em.
    pub size: f32,
    pub is_bold: bool,
    pub colour: Colour,
}

/// The x position at which a line of text starts or ends.
#[derive(Clone, Copy)]
pub enum Align {
    Left(u32),
    Right(u32),
}

pub struct Canvas {
    width: u32,
    height: u32,
    pixels: Vec<Colour>,
    regular: FontRef<'static>,
    bold: FontRef<'static>,
}

impl Canvas {
    pub fn new(width: u32, height: u32) -> io::Result<Self> {
        let font = |bytes| FontRef::try_from_slice(bytes).map_err(io::Error::other);
        let pixels = vec![WHITE; (width * height) as usize];
        Ok(Self { width, height, pixels, regular: font(dejavu::sans::regular())?, bold: font(dejavu::sans::bold())? })
    }

    pub fn rectangle(&mut self, (left, top): (u32, u32), (width, height): (u32, u32), colour: Colour) {
        for row in self.pixels.chunks_mut(self.width as usize).skip(top as usize).take(height as usize) {
            row.iter_mut().skip(left as usize).take(width as usize).for_each(|pixel| *pixel = colour);
        }
    }

    pub fn text(&mut self, align: Align, baseline: u32, pen: Pen, text: &str) {
        let font = if pen.is_bold { self.bold.clone() } else { self.regular.clone() };
        let (glyphs, length) = lay_out(&font, pen.size, text);
        let left = match align {
            Align::Left(left) => left as f32,
            Align::Right(right) => right as f32 - length,
        };
        for mut glyph in glyphs {
            glyph.position += point(left, baseline as f32);
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, coverage| {
                self.blend(corner.x as i64 + i64::from(x), corner.y as i64 + i64::from(y), pen.colour, coverage);
            });
        }
    }

    fn blend(&mut self, x: i64, y: i64, colour: Colour, coverage: f32) {
        if !(0..i64::from(self.width)).contains(&x) || !(0..i64::from(self.height)).contains(&y) {
            return;
        }
        let pixel = &mut self.pixels[(y * i64::from(self.width) + x) as usize];
        let share = coverage.min(1.0);
        for (below, above) in pixel.iter_mut().zip(colour) {
            *below = (f32::from(*below) * (1.0 - share) + f32::from(above) * share).round() as u8;
        }
    }

    pub fn to_png(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}

/// Returns the glyphs, placed side by side from the origin, and their total width.
fn lay_out(font: &FontRef<'_>, size: f32, text: &str) -> (Vec<Glyph>, f32) {
    // ab_glyph scales by the height of a line, which is more than an em.
    let line_to_em = font.height_unscaled() / font.units_per_em().unwrap_or(font.height_unscaled());
    let font = font.as_scaled(PxScale::from(size * line_to_em));
    let mut glyphs = Vec::new();
    let mut length = 0.0;
    for character in text.chars() {
        let mut glyph = font.scaled_glyph(character);
        glyph.position.x = length;
        length += font.h_advance(glyph.id);
        glyphs.push(glyph);
    }
    (glyphs, length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_keeps_to_its_side_and_is_cut_at_the_edge() {
        let inked_columns = |align, text: &str| {
            let mut canvas = Canvas::new(100, 20).unwrap();
            canvas.text(align, 15, Pen { size: 30.0, is_bold: true, colour: [0; 3] }, text);
            let inked = (0..2000).filter(|at| canvas.pixels[*at] != WHITE).map(|at| at % 100);
            (inked.clone().min().unwrap() / 10, inked.max().unwrap() / 10)
        };
        assert_eq!(inked_columns(Align::Left(50), "H"), (5, 7));
        assert_eq!(inked_columns(Align::Right(50), "H"), (2, 4));
        assert_eq!(inked_columns(Align::Right(50), &"H".repeat(20)), (0, 4));
    }
}
