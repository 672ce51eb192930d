//! How often the cause that is given for an injected fault is the right one.

use rayon::prelude::*;
use refrast::{
    check::{
        cause::{Cause, explain},
        golden::Corpus,
        oracle::{Decision, Rules, verify},
    },
    draw::DrawList,
    format::{input::LoadOptions, scene_file},
    plan,
};

use crate::{
    Result,
    gpu::{self, Dice, Fault, Habits},
    percent,
    rivals::pixels_beyond,
};

/// One faulty image that differs visibly, and that the oracle caught.
struct Trial {
    frame: String,
    fault: Fault,
    causes: Vec<Cause>,
}

/// The kinds that describe a fault. None does, for some.
fn right_kinds(fault: Fault) -> &'static [&'static str] {
    use Fault::*;
    match fault {
        IndicesWrap => &["indices_wrap"],
        // A sprite is one quad.
        LastQuadDropped | OneQuadMissing => &["triangles_missing", "object_missing"],
        FrontCullingDrawsNothing => &["object_missing"],
        MissedFlush => &["stale_state"],
        StaleTexture => &["stale_texture"],
        UnstableSort | BatchJumpsAnItem => &["order_swapped"],
        ChildEscapesClip => &["clip_ignored"],
        StencilNotCleared => &["stencil_not_cleared"],
        VertexColorsDropped => &["vertex_colors_dropped"],
        TintLeaks => &["stale_tint"],
        ObjectColorDropped => &["color_dropped"],
        CallSharesLastColor => &["shared_color"],
        StalePlacement => &["stale_transform"],
        MirroringKeepsWinding => &["wrong_winding"],
        NormalsUnturned => &["normals_not_turned"],
        FlatForSmooth => &["shading"],
        FogIgnored => &["fog_ignored"],
        BlendModeIgnored => &["blending_ignored"],
        PremultipliedTwice => &["premultiplied_twice"],
        AlphaTestIgnored => &["alpha_test_ignored"],
        TransparentWritesDepth => &["depth_written"],
        DepthTestedWithinCalls => &["depth_test"],
        DepthTiesGoToTheLater => &["depth_ties"],
        DepthBiasIgnored => &["depth_bias_ignored"],
        WrongFilter | LevelsNotMixed => &["wrong_filter"],
        WrongWrap => &["wrong_wrap"],
        HalfTexelOffset => &["texel_offset"],
        AffineInterpolation => &["affine"],
        NearPlaneDropsTriangles => &["near_plane"],
        SharedEdgesDrawnTwice => &["edges_doubled"],
        SharedEdgesCrack => &["edges_cracked"],
        OnePixelShift | HalfPixelShift => &["shifted"],
        WholePixelVertices => &["vertices_snapped"],
        TextureNotDecoded => &["texture_not_decoded"],
        NoMipmaps => &["no_mipmaps"],
        NotMultisampled => &["not_multisampled"],
        OneSampleResolved => &["not_resolved"],
        ResolvedInTheWrongSpace => &["blend_space"],
        LinesMissing => &["lines_missing"],
        NormalMapGreenFlipped => &["normal_map_flipped"],
        MetalAndRoughSwapped => &["channels_swapped"],
        _ => &[],
    }
}

impl Trial {
    fn is_right_within(&self, places: usize) -> bool {
        self.causes.iter().take(places).any(|cause| right_kinds(self.fault).contains(&cause.kind))
    }
}

pub fn run(corpus: &Corpus, rules: Rules) -> Result<bool> {
    let cases = corpus.cases();
    let trials = cases.par_iter().enumerate().map(|(seed, case)| {
        let (mut trials, dice) = (Vec::new(), &mut Dice::new(seed as u64));
        for frame in scene_file::load(case.path(), &LoadOptions::default())?.frames {
            let list = plan::draw_list(&frame.scene, &Default::default())?;
            trials.extend(study(&format!("{} ({})", case.name(), frame.name), &list, rules, dice)?);
        }
        Ok(trials)
    });
    Ok(report(&Vec::from_iter(trials.collect::<Result<Vec<_>>>()?.into_iter().flatten())))
}

fn study(frame: &str, list: &DrawList, rules: Rules, dice: &mut Dice) -> Result<Vec<Trial>> {
    let (habits, mut trials) = (Habits::random(rules, dice), Vec::new());
    let (sound, profile) = (gpu::draw(list, &habits), habits.profile());
    for &(fault, _) in Fault::ALL {
        let image = gpu::draw_faulty(list, &habits, fault, dice.below(1 << 30) as u64);
        let Some(image) = image.filter(|image| pixels_beyond(&sound, image)[8] >= 4) else {
            continue;
        };
        let verdict = verify(list, &image, &profile)?;
        if verdict.decision == Decision::Fail {
            let causes = explain(list, &image, &profile, &verdict);
            trials.push(Trial { frame: frame.to_owned(), fault, causes });
        }
    }
    Ok(trials)
}

fn report(trials: &[Trial]) -> bool {
    let tally = |wanted: Option<Fault>| {
        let own = trials.iter().filter(|trial| wanted.is_none_or(|fault| fault == trial.fault));
        own.fold([0; 5], |counts, trial| {
            let (first, three, silent) =
                (trial.is_right_within(1), trial.is_right_within(3), trial.causes.is_empty());
            let facts = [true, first, three, silent, !three && !silent];
            std::array::from_fn(|at| counts[at] + u64::from(facts[at]))
        })
    };
    println!("| Fault | Caught | First | In the first three | No cause | Only others |");
    println!("|---|--:|--:|--:|--:|--:|");
    for &(fault, text) in Fault::ALL {
        println!("| {text} | {} |", tally(Some(fault)).map(|count| count.to_string()).join(" | "));
    }
    let [caught, shares @ ..] = tally(None);
    println!(
        "| **All** | {caught} | {} |\n",
        shares.map(|count| percent(count, caught)).join(" | ")
    );
    for trial in trials.iter().filter(|trial| !trial.is_right_within(1)) {
        let given: Vec<_> =
            trial.causes.iter().map(|c| format!("{} {}", c.kind, c.explains)).collect();
        let word = if trial.is_right_within(3) { "not first" } else { "missed" };
        println!("{word}: {:?} in {}: {}", trial.fault, trial.frame, given.join(", "));
    }
    caught > 0 && shares[1] * 100 >= caught * 80
}
