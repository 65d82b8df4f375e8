(** What chapters 17, 19 and 20 share: the size of a sample, the unit ball,
    and tossing one sign again. *)
From Lemmaformer Require Export Signs Norms.

(** ‖S‖², for a sample of n inputs of size d × L. *)
Definition sample_squares (d L n : nat) (Y : nat -> sequence) : R :=
  Sum n (fun i => frobenius L d (Y i) ^ 2).

(** The linear map with the matrix W. *)
Definition unbiased (W : nat -> token) : Affine R :=
  {| weight := W; bias _ := 0 |}.

(** * The unit ball *)

(** The vectors of length at most 1. *)
Definition unit_ball (d : nat) : Type := { w : token | norm d w <= 1 }.

Lemma ball_has_a_point d : unit_ball d.
Proof.
  exists (fun _ => 0).
  rewrite norm_zero; [lra | reflexivity].
Qed.

Lemma ball_dot d (w : unit_ball d) y : Rabs (dot d (proj1_sig w) y) <= norm d y.
Proof.
  destruct w as [w short].
  eapply Rle_trans; [apply abs_dot_le|].
  pose proof (norm_ge_0 d y).
  simpl.
  nra.
Qed.

(** Every vector is its length times a point of the ball. *)
Lemma length_times_direction d w : exists u : unit_ball d,
  forall y, dot d w y = norm d w * dot d (proj1_sig u) y.
Proof.
  destruct (norm_ge_0 d w) as [positive | zero].
  - unshelve eexists (exist _ (fun i => / norm d w * w i) _).
    + cbv beta.
      rewrite norm_scal, Rabs_inv, Rabs_pos_eq, Rinv_l; lra.
    + intros y.
      simpl.
      rewrite !(dot_comm d _ y), dot_scal_r.
      field.
      lra.
  - exists (ball_has_a_point d).
    intros y.
    pose proof (abs_dot_le d w y).
    rewrite <- zero in *.
    abs.
Qed.

(** * Sums *)

Lemma Sum_of_squares d x : Sum d (fun a => x a ^ 2) = dot d x x.
Proof.
  apply Sum_ext.
  intros a _.
  ring.
Qed.

Lemma Sum_of_one f : Sum 1 f = f O.
Proof.
  unfold Sum.
  simpl.
  ring.
Qed.

(** * One sign among many *)

(** The signs [xi], with number k replaced by b. *)
Definition with_coin (k : nat) (b : bool) (xi : nat -> bool) (i : nat) : bool :=
  if (i =? k)%nat then b else xi i.

Lemma with_coin_same k b xi : with_coin k b xi k = b.
Proof.
  unfold with_coin.
  now rewrite Nat.eqb_refl.
Qed.

Lemma with_coin_other k b xi i : i <> k -> with_coin k b xi i = xi i.
Proof.
  unfold with_coin.
  now intros ->%Nat.eqb_neq.
Qed.

Lemma toss_again n : forall k F, (k < n)%nat ->
  signs n F = signs n (fun xi => coin (fun b => F (with_coin k b xi))).
Proof.
  induction n as [|n IH]; intros [|k] F Hk; try lia.
  - rewrite !signs_S.
    apply pointwise.
    intros xi.
    assert (first : forall b c, with_coin 0 b (push c xi) = push b xi).
    { intros b c.
      extensionality i.
      now destruct i. }
    unfold coin.
    rewrite !first.
    lra.
  - cbn [iid].
    apply pointwise.
    intros c.
    rewrite (IH k) by lia.
    apply pointwise.
    intros xi.
    apply pointwise.
    intros b.
    f_equal.
    extensionality i.
    now destruct i.
Qed.

Lemma one_sign_mean n k c :
  (k < n)%nat -> signs n (fun xi => sign (xi k) * c) = 0.
Proof.
  intros Hk.
  rewrite (toss_again n k _ Hk), <- (signs_const n 0).
  apply pointwise.
  intros xi.
  unfold coin.
  rewrite !with_coin_same.
  simpl.
  lra.
Qed.
