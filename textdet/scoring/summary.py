from textdet.scoring.iou import *
from textdet.scoring.sub_texts import *
def summarise(scenes, protocol="iou", iou_threshold=0.5):
    t=Tally();u=Tally();n=0
    for s in scenes:
        m=match_by_iou(s);c=Closest.in_scene(s);f=c.sub_texts(.5);t+=m.tally();n+=int(f.sum());u+=tally_if_mended(m,f,c.truth[f])
    return dict(protocol="iou",precision=t.precision,recall=t.recall,hmean=t.hmean,detections=t.detections,truths=t.truths,sub_texts=n,hmean_upper_bound=u.hmean)
